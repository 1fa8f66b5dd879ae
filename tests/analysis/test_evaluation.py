"""What a line would pass to a program, as the shell would work it out."""

import os
import subprocess
import sys

import pytest

import shellguard
from shellguard import marks


@pytest.fixture
def probed(project, home):
    """The arguments of each call to `probe`, with wildcards and unknown values spelled out."""

    def arguments(line):
        explanation = shellguard.explain(line, project)
        assert explanation.impact.plan.problem is None
        argvs = [finding.call.invocation.argv for finding in explanation.findings]
        shown = [[marks.shown(word).replace(str(home), "~") for word in argv] for argv in argvs]
        return sorted({"|".join(argv[1:]) for argv in shown if argv[0] == "probe"})

    return arguments


WORDS = {
    r"""probe 'a b' "c d" e\ f $'g\x41' '' """: "a b|c d|e f|gA|",
    "probe ~ ~/x '~' ~+": "~|~/x|~|~/project",
    "probe a{b,c{d,e}} {1..3} {a} '{x,y}' {08..10}": "ab|acd|ace|1|2|3|{a}|{x,y}|08|09|10",
    'x="a  b"; probe $x "$x" p${x}q': "a|b|a  b|pa|bq",
    "IFS=:; x=a::b; probe $x": "a||b",
    'x=; probe $x "$x" ${x:-d e} "${x:-d e}" ${x-u} ${x:+v}': "|d|e|d e",
    "probe ${x:=v} $x": "v|v",
    "p=/a/b.tar.gz; probe ${p##*/} ${p%/*} ${p%%.*} ${p/b/c} ${p:3:1} ${#p} ${p^^}": (
        "b.tar.gz|/a|/a/b|/a/c.tar.gz|b|11|/A/B.TAR.GZ"
    ),
    'a=(x "y z"); a+=(w); probe "${a[@]}" ${a[1]} "${a[*]}"': "x|y z|w|y|z|x y z w",
    'set -- a "b c"; shift; probe "$@" $#': "b c|1",
    "n=x; x=v; probe ${!n}": "v",
    "probe $(echo a b) \"$(printf '%s-%s' c d)\" `basename /x/y.z .z` $(dirname /x/y)": "a|b|c-d|y|/x",
    'probe "$(cat <<E\nhello $HOME\nE\n)"': "hello ~",
    "probe $(other) $((1 + 2))": "<unknown>|<unknown>",
    "probe $(git rev-parse --show-toplevel) $(pwd)": "~/project|~/project",
    "probe $(mktemp -d /var/tmp/a.XXXX)": "/var/tmp/a.XXXXXX",
    "probe $(echo YSBi | base64 -d)": "a|b",
    "printf -v x '%s!' a; probe $x": "a!",
}

STATE = {
    "x=a; x=b true; probe $x": ["a"],
    "x=a; x=b probe $x": ["a"],
    "x=a; (x=b); echo | x=c; probe $x": ["a"],
    "x=a; other && x=b; probe $x": ["a", "b"],
    "if other; then x=a; else x=b; fi; probe $x": ["a", "b"],
    "x=a; case $(other) in 1) x=b;; esac; probe $x": ["a", "b"],
    "for x in a b; do probe $x; done": ["a", "b"],
    "x=a; while other; do probe $x; x=$x/..; done": ["<unknown>", "a"],
    "echo a >f; while other; do probe $(cat f); other && rm f; done": ["a"],
    "echo a >f; while other; do probe $(cat f); other && cp README.md f; done": ["<unknown>", "a"],
    "echo a >f; echo b >>f; echo c >f; echo d >>f; echo e >>f; probe $(cat f)": ["c|d|e"],
    "echo a >f; other && echo b >>f; echo c >>f; probe $(cat f)": ["<unknown>"],
    "mkdir d; echo a >d/f; rm d/f; echo b >d/f; echo c >>d/f; cp -r d e; probe $(cat e/f)": ["b|c"],
    "for f in src/*.py; do probe ${f%.py}; done": ["src/*"],
    "find src -name '*.py' | while read -r f; do probe \"$f\"; done": ["src/**/*.py"],
    "printf 'a:b\\nc:d\\n' | while IFS=: read -r k v; do probe $v; done": ["b", "d"],
    "echo \"  'a b'\" | xargs -I X probe X": ["a b"],
    "ls src/*.py | sort | xargs probe": ["src/*.py"],
    "f() { local x=$1; y=$x; }; x=a; f b; probe $x $y": ["a|b"],
    "f() { probe $1; }": [],
    "export x=a; y=b; sh -c 'probe $x \"$y\" $0 $1' c d": ["a|<unknown>|c|d"],
    "x=a env y=b sh -c 'probe $x $y'": ["a|b"],
    "cd src; probe $PWD; cd ..; probe $(pwd)": ["~/project", "~/project/src"],
    "cd missing; probe $PWD": ["~/project", "~/project/missing"],
    "cd missing || exit; probe $PWD": ["~/project/missing"],
    "set -e; cd missing; probe $PWD": ["~/project/missing"],
    "mkdir -p a/b; cd a; probe $PWD": ["~/project/a"],
    "git clone https://example.com/tool.git; cd tool; probe $PWD": ["~/project/tool"],
    "pushd src; popd; probe $PWD": ["~/project"],
    'probe "$(cd missing && pwd)/x"': ["/x"],
    "trap 'probe $x' EXIT; x=a": ["a"],
    "eval 'x=a'; probe $x": ["a"],
    "alias p='probe a'\np b": ["a|b"],
}

WRAPPERS = [
    "sudo -u root -- {}",
    "doas {}",
    "env -i A=1 {}",
    "env -S '{}'",
    "command {}",
    "exec {}",
    "time -p {}",
    "/usr/bin/time -f %e {}",
    "timeout -s KILL 5 {}",
    "nice -n 5 nohup {}",
    "watch -n 2 {}",
    "flock /tmp/lock {}",
    "flock /tmp/lock -c '{}'",
    "busybox {}",
    "su root -c '{}'",
    "bash -euo pipefail -c '{}'",
    "zsh -lc '{}'",
    "eval '{}'",
    "trap '{}' EXIT",
    "echo '{}' | sh",
    "bash <<< '{}'",
    "sh <<E\n{}\nE",
    "cat <<E\n$({})\nE",
    "cat <({})",
    "echo ${{x:-$({})}}",
    "false && {}",
    "exit; {}",
    "ssh -p 22 build.example.com '{}'",
    "xargs -I X {} < /dev/null",
    r"find . -name a -exec true \; -execdir {} \;",
    "parallel ::: '{}'",
    "tmux send-keys -t main '{}' Enter",
    "git -c alias.x='!{}' x",
    "git submodule foreach '{}'",
    "docker exec -it web {}",
    "docker run --rm -e A=1 image {}",
    "kubectl exec -n prod web -- {}",
    "uv run {}",
    "trap \"trap '{}' EXIT\" INT",
    "f() {{ trap f INT; trap '{}' EXIT; }}; trap f TERM",
    'x=\'trap "$x" INT; {}\'; trap "$x" INT',
    "heroku run {}",
    "python3 -c 'import os; os.system(\"{}\")'",
    "echo '{}' > /tmp/x.sh; sh /tmp/x.sh",
]


@pytest.mark.parametrize("line", WORDS)
def test_words(probed, line):
    assert probed(line) == [WORDS[line]]


@pytest.mark.parametrize("line", STATE)
def test_state(probed, line):
    assert probed(line) == STATE[line]


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_wrapped_command_is_found(probed, wrapper):
    assert probed(wrapper.format("probe a -b")) == ["a|-b"]


@pytest.mark.parametrize(
    "line",
    [
        "cat <<'E'\n$(probe)\nE",
        "cat > notes <<E\nprobe\nE",
        "echo '$(probe)' \\`probe\\`",
        "echo probe # ; probe",
        "command -v probe",
        "trap -p probe EXIT",
        "tmux send-keys probe",
        "python3 -c 'print(\"os.system(probe)\")'",
    ],
)
def test_data_is_not_a_command(probed, line):
    assert probed(line) == []


@pytest.mark.parametrize("line", ["declare -i 'v[$(probe)]=1'", "declare -i 'x=v[$(probe)]'"])
def test_a_subscript_is_read_once(project, line):
    programs = [finding.call.invocation.program for finding in shellguard.explain(line, project).findings]
    assert programs.count("probe") == 1


def test_a_plan_does_not_depend_on_the_hash_seed(project):
    line = "a='v[$(one)]' b='v[$(two)]' c='v[$(three)]'; : $((a + b + c)); x=1 y=2 z=3 probe"
    code = (
        "import shellguard, sys\n"
        "for found in shellguard.explain(sys.argv[1]).findings:\n"
        "    print(found.call.invocation.argv, found.call.assignments)"
    )

    def plan(seed):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        return subprocess.check_output([sys.executable, "-c", code, line], cwd=project, env=environment)

    assert plan("1") == plan("2") == plan("3")


ABSENT = {
    "[ -f a ] || probe": ["a"],
    "[ -f a ] && probe": [],
    "[[ ! -e a && ! -s ./b ]] && probe": ["a", "b"],
    "[[ ! -e a || ! -s b ]] && probe": [],
    "if test -e a -o -f b; then other; else probe; fi": ["a", "b"],
    "if ! [ -e a ]; then probe; fi": ["a"],
    "[ -e a ] && exit; probe": ["a"],
    "[ -e a ] || other; probe": [],
    "[ -f src ] || probe": [],  # a folder is no file, but it is there
    "[ -e $(other) ] || probe": [],
}


@pytest.mark.parametrize("line", ABSENT)
def test_a_call_knows_which_files_a_test_has_found_missing(project, line):
    calls = [finding.call for finding in shellguard.explain(line, project).findings]
    [probe] = [call for call in calls if call.invocation.program == "probe"]
    assert probe.absent == {str(project / name) for name in ABSENT[line]}
