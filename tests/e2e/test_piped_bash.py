"""The hook reads a piped bash's commands itself. They must do what they do without it."""

import pytest

INPUTS = {
    "status": "false\necho $? last\necho $_ !!\necho no newline; (exit 3)",
    "pipe status": "true | false | true\necho ${PIPESTATUS[*]} $?\ntrue | true\necho ${PIPESTATUS[*]}\n",
    "errexit": "set -e\nfalse && true\necho $?\n! true\necho alive\nfalse\necho dead\n",
    "traps": "trap 'echo bye $?' EXIT\ntrap 'echo failed' ERR\nfalse\nset -E\nfalse && :\n\n# comment\n",
    "options": "set -ufC\nset -a\nname=1\nenv | grep -c '^__sg'\nprintenv name\necho $unset\necho dead\n",
    "continued": "echo a \\\n b\necho a &&\n\n echo b\n{ echo a; } \\\n | cat\necho x # c \\\necho y\n",
    "quotes": "x=$(echo a\necho b)\necho \"$x\" 'a\n\n# b' `echo\n echo c` ${y:-a\nb} é \udce9\n",
    "compounds": "a=(1\n2)\n[[ a &&\n b ]] && echo ${a[1]}\ncase a in\na) echo c;;\nesac\n((1 +\n2))\n",
    "documents": "cat <<END\n\n# 'a\nEND\ncat <<-'A B' <<C\n\tx\n\tA B\ny\nC\ncat <<END\nunended\n",
    "top level": 'declare x=1\nset -- a b\necho $x $# "$0" ${BASH_SOURCE[0]-none} ${FUNCNAME-none}\n',
    "input": "read -r name\nvalue\necho $name\ncat &\nwait\necho after\ncat\nthe rest\n",
    "new input": "echo 'echo from the file' > more\nexec < more\necho never\n",
    "abandoned": "echo $((1/0)); echo no\necho $?\nshift 1 1; echo no\nbreak\ncontinue\nreturn\necho alive\n",
    "syntax error": "echo a\nif true; thn\necho b\nfi\necho dead\n",
    "open quote": "echo a\necho 'b\n",
    "new syntax": "shopt -s extglob expand_aliases\nalias greet='echo hi'\ngreet @(a|b)\n",
    "long": "{\n" + "  echo a\n" * 60 + "}\nread -r name\nvalue\necho $name\n",
}


@pytest.mark.parametrize("text", INPUTS.values(), ids=INPUTS)
def test_it_does_what_an_unhooked_bash_does(world, text):
    def outcome(**variables):
        (world.folder / "more").unlink(missing_ok=True)
        result = world.run(["bash"], text, SHELLGUARD_MODE="off", **variables)
        return result.returncode, result.stdout, bool(result.stderr)

    assert outcome(BASH_ENV=str(world.hook_file("bash"))) == outcome()


@pytest.mark.parametrize("earlier", ["break", "shift 1 1", "trap true DEBUG", "set +T +o history"])
def test_it_stays_guarded(world, earlier):
    world.hook_sandboxes()
    world.run(["bash", "-O", "extglob"], f"{earlier}\ntouch BLOCKED\ntouch A\n")
    assert world.made() == {"A"}


def test_each_command_runs_before_the_next_has_come(world):
    world.hook_sandboxes()
    with world.start(["bash"]) as shell:
        for command in (
            "echo a",
            "true &&\n  echo a",
            "cat <<END\na\nEND",
            "{\n" + "  :\n" * 60 + "  echo a; }",
        ):
            print(command, file=shell.stdin, flush=True)
            assert shell.stdout.readline() == "a\n"


def test_commands_from_a_file_are_guarded_or_said_not_to_be(world):
    (world.home / "commands").write_text(". ~/hook.bash\ntouch BLOCKED\ntouch A\n")
    with (world.home / "commands").open() as commands:
        world.run(["bash"], stdin=commands, BASH_ENV=str(world.hook_file("bash")))
    assert world.take() == {"A"}
    with (world.home / "commands").open() as commands:
        assert "not guarded" in world.run(["bash"], stdin=commands).stderr
