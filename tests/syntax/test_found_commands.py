"""Every command that a real shell runs is in the tree. The lines name only programs that do not exist."""

import pytest

from shellguard.syntax import parse, tree
from tests.syntax.trees import literal, programs, run_shell, walk

BOTH = [
    ": 'a'\"$(mark)\"'c'",
    ": $(:\nmark)",
    ': "$(: ")"; mark)"',
    ": $(: # )\nmark)",
    ": $(case a in a) mark;; esac)",
    ": ${x:-$(mark)}",
    ": \"${x:-'$(mark)'}\"",
    ": ${x:-${y:-`mark`}}",
    ": `: \\`mark\\``",
    ': "`: \\"\'\\"; mark`"',
    ": $(( $(mark) + 1 ))",
    ": $((mark) )",
    ": $[ $(mark) + 1 ]",
    ": <<E\n$(mark)\nE",
    ": <<E; mark\nE",
    ": $((1<<2))\nmark\n2",
    ": <<<$(mark)",
    ": a#; mark",
    ": \\ #; mark",
    ": # \\\nmark",
    ": $'\\''; mark",
    ": \r#; mark",
    ": \"${x:-$'$(mark)'}\"",
    "read x < <(mark)",
    "x=1 >f mark",
    "x=($(mark))",
    "x[1$(mark)]=1",
    "ma\\\nrk",
    "[[ -n $(mark) ]]",
    "for x in $(mark); do :; done",
    "case a in $(mark)) ;; esac",
]
BASH = [
    ': "$\\\n(mark)"',
    "x\\\n=1 mark",
    "x=(a)b mark",
    "!>f mark",
    "x[ #]; mark",
    "x[1<<2]\nmark\n2]",
    ": $(: <<E\nE); mark",
    "shopt -s extglob\n: @($(mark))",
]
ZSH = [
    ": *(e:mark:)",
    ": *(.e['mark'])",
    ": *(Ne,mark,om)",
    ": *(+mark)",
    ": *(e:mark:)\\\n",
    ": *(f:u+x:,e{mark})",
    ": =(mark)",
    ': ${(f)"$(mark)"}',
    ": ${${:-$(mark)}:h}",
    ": (f|$(mark))",
    "for x ($(mark)) :",
    "repeat 1 mark",
    "() { : } $(mark)",
    "{ : } always { mark }",
    "{mark a}",
]
CASES = [("bash", text) for text in BOTH + BASH] + [("zsh", text) for text in BOTH + ZSH]


def found(root):
    commands = [node for node in walk(root) if isinstance(node, tree.Simple) and node.words]
    evaluated = {literal(node.words[1]) for node in commands if literal(node.words[0]) == "eval"}
    return programs(root) | evaluated


@pytest.mark.parametrize(("shell", "text"), CASES)
def test_a_command_that_runs_is_found(shell, text, tmp_path):
    (tmp_path / "f").touch()
    run_shell(shell, "mark() { : >ran; }\n" + text, tmp_path)
    assert (tmp_path / "ran").exists()
    for dialect in {shell, "bash"}:
        parsed = parse(text, dialect)
        assert parsed.problem is None
        assert "mark" in found(parsed.tree)


@pytest.mark.parametrize("text", ["=mark a", ": ${ mark; }"])
def test_commands_that_need_a_real_program_or_a_newer_shell_are_found(text):
    assert "mark" in found(parse(text).tree)


def test_zsh_expanding_a_value_again_is_an_eval():
    assert "eval" in programs(parse(": ${(e)x}", "zsh").tree)
