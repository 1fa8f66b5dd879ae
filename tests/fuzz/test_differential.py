"""Every command that bash or zsh really runs was found, or is covered by something marked unknown."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz import sandbox
from fuzz.differential import SHELLS, Tally, faults, missed
from fuzz.lines import lines
from fuzz.referee import Match, Ran, match, referee

# Shrunk lines that the checker once got wrong. They keep to the grammar's closed list.
BOTH = [
    'p "$(printf %s:%s $(q)a b)"',
    "q && IFS=:; echo a >>note; p $(cat note)",
    "for x in a b; do break; done; p $x",
    "for x in a b; do for y in 1 2; do continue 2; done; x=1; done; p $x $y",
    "set -e; x=a; if p; then x=b; no && p; false && p; fi; p $x",
    "set -e; x=a; trap 'p $x' EXIT; no; x=b",
    "set -u; x=a; trap 'p $x' EXIT; : $y; x=b",
    "p $(no && echo a b; echo 1)",
    "x=a; { x=b; } <missing; p $x",
    "x=a; no && export x; bash -c 'p $x'",
    "set -a; read x <<< a; bash -c 'p $x'",
    "x=a; f() { no && local x; x=b; }; f; p $x",
    "x=a; f() { x=b; local x=1; }; f; p $x",
    "typeset -u x; x=a; p $x",
    "x=ab; IFS=$(q); p $x",
    "x=a:b; p && IFS=:; p $x",
    "printf '%s\\n' '' a | while read x; do p \"$x\"; done",
    "set -- a* b; p $2",
    "p $(printf %b 'a\\cb' 'a b')",
    'set -- b*; p "$2"',
    'set -- a* b; shift; p "$@"',
    'v=(ab a); p "${#v[*]}" "${v[*]/#a/b}"',
    "x=$z; p ${x-a}",
    'y+="${y=a}"; p "$y"',
    "y=$((y=2)) p; p $y",
    "p $(printf %q 'a b') \"$(printf %s:%s a* b)\"",
    'p "$(echo -e \'a\\cb\')" "$(echo $(p) -n a)"',
    'echo >note; echo b >>note; p "$(<note)"',
    "{ ! popd >out; echo a; } >note; echo b >>note; p $(cat note)",
    "cat a1; cd a1; p",
    "[ -f a1 ]; cd a1; p",
    "while again; do f() { p a; }; f; done",
    "x=a; while again; do p $x; x=b; done; p $x",
    "for z in ?1; do x=a; for w in a?; do again || break 2; x=b; done; x=1; done; p $x",
    'p $(echo a 3>&1 >&3) "$({ echo b >&2; } 2>&1)"',
    "p $(cat b2 2>&1; echo a)",
    "( exec >note; echo b ); p $(cat note)",
    "p $(exec >out; echo b)",
    "no && echo b >note; p $(cat note)",
    "echo a >note; for z in ?1; do p $(cat note); echo b >note; done",
    "if p; then echo p a >note; else echo p b >note; fi; source note",
    "echo a b | xargs -d : p; printf '%s\\0' a b | xargs p; printf '%s\\n' 'a b' 1 | xargs -L 1 p",
    "find sub -name a1 -print0 | xargs -0 p",
    "x=a; trap 'p $x' ERR; no; x=b",
    "x=a; trap 'x=b' ERR; no; p $x",
    """trap 'x=b; trap "p \\$x" EXIT' ERR; no""",
]
ONLY = {
    "bash": [
        "v=(a b); v=1; p ${v[@]}",
        "for z in ?1; do v=1; v+=(1); done; p ${v[@]}",
        """p "${y="a'b"}"{a,b}""",
        """IFS=; set -- b b; p ${*}"a'b" """,
        "set -a; f() { p a; }; set +a; bash -c f",
        "printf 'p a\\0b' >note; bash < note",
        "x=a; trap 'p $x' ERR; ! for z in 1; do cd a1; done; x=b",
        "p $(echo a; set -u; : $((n++)); echo b)",
        "let 'v[$(p a)]'; declare 'v[$(p b)]=1'",
        "x='v[$(p a)]'; y=x; : $((y + 1))",
        "x='v[`p a`]'; [[ $x -eq 1 ]]",
        "printf -v 'v[$(p a; echo 1)]' b; test -v 'v[$(p b; echo 1)]'",
        "shopt -s lastpipe; x=a; echo b | read x; p $x",
        "export x={a,b}; p $x",
        "x='a -b'; typeset y=${x}{a,b} && x=b; p $x $y",
        "y=c; declare y+={a,b}; p $y",
        "f() { export x; local x=1; }; x=a; x=b f; p $x",
        "f() { export x; }; x=a; x=b f; p $x",
        "x=a; declare -n m=x; m=b; p $x",
        "x=a; case a in a) x=b;;& b) ;; *) p $x;; esac",
        "set -- a b; p ${*:0}",
        'p "${y=\'"a b"\'}"',
    ],
    "zsh": [
        'p "${v[@]}"',
        "x='a b'; v=(a b); setopt sh_word_split ksh_arrays; p $x ${v[1]}",
        "x=a; trap 'p $x' ERR; ( x=b; no; x=1 )",
        "x=a; set -e; no | { eval '{ ! x=b; }'; }; p $x",
        "trap 'p b' ERR; ! eval x=1; cd one",
        "x=a; set -e; f() { if p; then no && exit; fi; }; f; x=1; p $x",
        "set -u; y=a; eval 'x=b; y=$1' || p $x $y",
        "set -e; { d=one/; cd $d; } && cd one/one; p",
        "setopt err_exit; x=a; trap 'p $x' EXIT; no; x=b",
        "echo a >note >out; p $(cat note) $(echo b >out | cat)",
        "p $(echo 'a\\0b') $(printf %q a,b)",
        "p {a,} ${x:-{a,b}}",
        "p $(echo a b){a,b}",
        'v=(a b); p "$v"',
        "let x=1; x=; p $x",
        "p $(echo - a)",
        'p {a,b}"$x${x=b}"',
        "trap p EXIT; let y=1; y='a b'; cd one",
        "p ${y=$(echo a; echo b)}",
        "x=a; f() { typeset -x x=b; }; f; p $x",
        "x=ab; p \"${x/b/'a b'}\"",
        'p "${@:+a}"',
        "p ${x={a,b}}",
        "x=a eval \"bash -c 'p \\$x'\"",
        "IFS=:; p $(echo a:)",
        "cat <<< a${y:?} >note; echo b >>note; p $(cat note)",
        "x=a; for z in 1; do { continue; } && x=b; done; p $x",
        "x=a; f() { { return; } && x=b; }; f; p $x",
        "for z in 1; do for y in a; do x=b; continue 2; done && x=1; done; p $x",
        """y=a; trap 'trap "p \\$y" EXIT' ERR; ( no; y=b )""",
    ],
}


@pytest.fixture(scope="module")
def real():
    with referee() as judge:
        yield judge


@pytest.mark.parametrize(
    ("shell", "line"), [(shell, line) for shell in SHELLS for line in BOTH + ONLY[shell]]
)
def test_a_line_that_was_once_misread(real, shell, line):
    matches = {found for _, found in real.compare([line], shell)[0]}
    assert matches
    assert matches.isdisjoint({Match.MISSED, Match.UNKNOWN_CODE, Match.UNREAD})


@settings(max_examples=100)
@given(data=st.data(), shell=st.sampled_from(SHELLS))
def test_what_runs_was_found(real, data, shell):
    assert missed(real, data.draw(lines(shell)), shell) == []


def test_most_commands_are_found_exactly(real):
    tally = Tally()
    assert list(faults(real, 500, 0, tally)) == []
    assert tally.commands.total() > 1000
    assert tally.share(Match.EXACT) > 0.7
    assert tally.share(Match.UNKNOWN_CODE) < 0.01
    assert tally.share(Match.UNREAD) == 0


@pytest.mark.parametrize(
    ("folder", "argv", "expected"),
    [
        ("", ("p", "a", "b"), Match.EXACT),
        ("", ("p", "a b"), Match.MISSED),
        ("", ("p", "a", "b", ""), Match.MISSED),
        ("/one", ("p", "a", "b"), Match.MISSED),
        ("", ("no", "a1", "a2"), Match.WILDCARD),
        ("", ("no", "b1"), Match.MISSED),
        ("", ("again", "1", "a", "b"), Match.UNKNOWN_WORD),
        ("", ("again", "a"), Match.MISSED),
    ],
)
def test_the_referee_tells_matches_apart(real, folder, argv, expected):
    calls = real.found("p a b; no a*; again 1 $(q)", "bash")
    assert match(Ran(f"{real.folder}{folder}", argv), calls) is expected


@pytest.mark.parametrize("shell", SHELLS)
def test_the_sandbox_is_unprivileged_and_empty(shell, monkeypatch):
    monkeypatch.setenv("OUTSIDE", "seen")
    with sandbox.scratch() as folder:
        finished = sandbox.run('echo "$EUID ${OUTSIDE-unset} $PWD"', shell, folder, {"HOME": str(folder)})
    user, outside, cwd = finished.output.split()
    assert (finished.status, outside, cwd) == (0, "unset", str(folder))
    assert user != "0"
