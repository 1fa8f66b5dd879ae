"""A stopped line does not run, and the shell is otherwise as it was."""

import re

import pytest

from shellguard import locations
from tests.e2e.world import needs_ps0, paste, skip_old_bash

STOPPED = [
    "touch BLOCKED",
    "touch A; touch BLOCKED; touch B",
    "(touch A); touch BLOCKED",
    "touch A | touch BLOCKED",
    "touch A & touch BLOCKED &",
    'echo "$(touch A; touch BLOCKED)"',
    "{ touch BLOCKED; } > A",
    "f() { touch BLOCKED; }; touch A; f",
    "touch A; for name in 1 2\rdo\rtouch BLOCKED\rdone",
    "touch A; touch \\\rBLOCKED",
    "cat > A <<END\r$(touch BLOCKED)\rEND",
    "names=(\rBLOCKED\r); touch A ${names[@]}",
    "[[ -d . &&\r-d . ]] && touch A BLOCKED",
    "case a in\ra) touch A 'x\r' BLOCKED;;\resac",
    'echo "$(\rtouch A BLOCKED\r)"',
    " touch BLOCKED",
    "touch BLOCKED",
    "touch BLOCKED",
]
HISTORY_SETTINGS = {
    "bash": ["", "HISTCONTROL=ignoreboth:erasedups", "set +o history", "HISTSIZE=0", "shopt -u cmdhist"],
    "zsh": ["", "setopt hist_ignore_space hist_ignore_all_dups", "HISTSIZE=0"],
}
VI_MODE = {"bash": "set -o vi", "zsh": "bindkey -v"}
# The ways in which starship and bash-preexec hook into bash.
LIKE_STARSHIP = """
prompt_tool() { echo "$? ${PIPESTATUS[*]}" > status; eval "$earlier"; }
earlier=${PROMPT_COMMAND-} PROMPT_COMMAND=prompt_tool
PS0='${started:$((started="$(echo 1)",0)):0}'"${PS0-}"'$(true)'
"""
LIKE_PREEXEC = """
bash_preexec_imported=yes
before_prompt() { echo "$? ${PIPESTATUS[*]}" > status; for f in "${precmd_functions[@]}"; do $f; done; }
PROMPT_COMMAND="before_prompt
${PROMPT_COMMAND-}
ready=yes"
trap '[[ -z ${ready-} || -n ${READLINE_POINT-} ]] || { ready= ; echo "$BASH_COMMAND" > first; }' DEBUG
"""
# Before bash 4.4 they use the DEBUG trap. starship calls the trap that it finds, and drops its status.
OLD_NEIGHBOURS = {
    "starship": """
eval "earlier=($(trap -p DEBUG))"
before_command() { eval "${earlier[2]-}"; true; }; trap before_command DEBUG
prompt_tool() { echo >> seen; eval "$kept"; }; kept=${PROMPT_COMMAND-} PROMPT_COMMAND=prompt_tool
""",
    "preexec": """
bash_preexec_imported=yes
take_trap() { trap 'echo >> seen' DEBUG; take_trap() { :; }; }
before_prompt() { for f in "${precmd_functions[@]}"; do $f; done; }
PROMPT_COMMAND="${PROMPT_COMMAND-}
trap -p DEBUG >/dev/null; take_trap; before_prompt"
""",
    "replaced": "PROMPT_COMMAND='echo >> seen'",
}


def test_the_lines_do_run_in_an_unhooked_shell(world, shell):
    terminal = world.terminal(shell, hook="")
    for line in STOPPED:
        terminal.enter(line)
        terminal.enter("wait")
        assert "BLOCKED" in world.take(), line


@pytest.mark.parametrize(
    ("shell", "setting"), [(shell, setting) for shell, all_ in HISTORY_SETTINGS.items() for setting in all_]
)
def test_no_part_of_a_blocked_line_runs(world, shell, setting):
    skip_old_bash(shell)
    terminal = world.terminal(shell, after=setting)
    for line in STOPPED:
        assert "test.block" in terminal.enter(line), line
    terminal.enter("wait; for name in B\rdo touch $name\rdone")
    assert world.made() == {"B"}


def test_a_pasted_block_stops_the_whole_paste(world, shell):
    skip_old_bash(shell)
    terminal = world.terminal(shell, after="bind 'set enable-bracketed-paste on'" * (shell == "bash"))
    terminal.enter(paste("touch A\ntouch BLOCKED\ntouch B"))
    terminal.enter("touch C")
    terminal.enter("")
    assert world.made() == {"C"}


def test_lines_typed_ahead_are_each_checked(world, shell):
    terminal = world.terminal(shell)
    terminal.send("touch A\rtouch BLOCKED\rtouch B\recho $((6 * 7))th\r")
    terminal.expect("42th")
    assert world.made() == {"A", "B"}


@pytest.mark.parametrize(
    ("setup", "line"),
    [
        ("alias mark='touch BLOCKED'", "mark"),
        ("alias mark=\"touch 'BLOCKED'\"", 'echo "$(mark)"'),
        ("alias mark='true\ntouch BLOCKED'", "eval mark"),
        ("mark() { _mark; }; _mark() { touch BLOCKED; }", "mark"),
        ("name=BLOCKED; mark() { touch $name; }", "mark"),
        ("names=(A BLOCKED)", 'touch "${names[@]}"'),
        ("märk() { touch BLOCKED; }", "märk"),
        ("ls() { touch BLOCKED; }", "true; ls"),
        ("ls() { touch BLOCKED; }; alias list='ls -l'", "list"),
        ("mark() { touch BLOCKED; }; program=mark", "$program"),
        ("program=touch", "$program BLOCKED"),
    ],
)
def test_live_aliases_functions_and_variables_are_seen(world, shell, setup, line):
    assert "test.block" in world.terminal(shell, after=setup).enter(line)
    assert not world.made()


@pytest.mark.parametrize("space", ["", " "])
def test_history_expansion_is_seen(world, shell, space):
    terminal = world.terminal(shell, after="HISTCONTROL=ignorespace")
    terminal.enter("echo BLOCKED")
    assert "test.block" in terminal.enter(f"{space}touch !$")
    assert not world.made()


def test_other_keys_that_accept_a_line(world, shell):
    terminal = world.terminal(shell, after=VI_MODE[shell].replace("vi", "emacs").replace("-v", "-e"))
    terminal.enter("HISTCONTROL=ignorespace")
    for key in "\n\x0f":
        assert "test.block" in terminal.enter("\x15 touch BLOCKED", key)
    terminal.enter("\x15" + VI_MODE[shell])
    for key in ("\r", "\x1b0\r"):
        assert "test.block" in terminal.enter(" touch BLOCKED", key)
    assert not world.made()


def test_an_allowed_line_prints_nothing_and_keeps_the_shells_state(world, shell):
    skip_old_bash(shell)
    terminal = world.terminal(shell, before="set -C; trap 'echo caught' INT")
    terminal.enter("true")
    statuses = "PIPESTATUS" if shell == "bash" else "pipestatus"
    assert "shellguard" not in terminal.enter("true | false | (exit 3)")
    assert "[3 0 1 3]" in terminal.enter(f'echo "[$? ${{{statuses}[*]}}]" last')
    assert "[last]" in terminal.enter('echo "[$_]"')
    terminal.enter("touch BLOCKED")
    assert "[kept]" in terminal.enter('[[ -o noclobber ]] && echo "[""kept]"')
    assert "echo caught" in terminal.enter("trap")
    assert "touch BLOCKED" in terminal.enter("history")


@needs_ps0
def test_a_blocked_line_fails_in_bash(world):
    terminal = world.terminal("bash")
    terminal.enter("touch BLOCKED")
    assert "[130]" in terminal.enter('echo "[$?]"')


def test_job_control_works(world, shell):
    terminal = world.terminal(shell)
    terminal.send("sh -c 'echo $((6 * 7))th; read -r name; touch \"$name\"'\r")
    terminal.expect("42th")
    terminal.enter("", "\x1a")
    terminal.enter("touch BLOCKED")
    terminal.send("fg\r")
    terminal.expect("read -r name")
    terminal.enter("A")
    assert world.made() == {"A"}


@pytest.mark.parametrize(
    "setting",
    [
        "set -euC -o pipefail",
        "IFS=_0123456789; PATH=/nowhere; hash -r; touch() { : > $1; }; alias touch=/usr/bin/touch",
        "trap 'echo caught' INT",
        "trap '' INT",
        "set -x",
        "printf() { :; }; read() { :; }; kill() { :; }; alias set=: local=:",
    ],
)
@pytest.mark.parametrize("place", ["before", "after"])
def test_the_users_settings_do_not_get_in_the_way(world, shell, setting, place):
    terminal = world.terminal(shell, **{place: setting})
    shown = terminal.enter("touch BLOCKED") + terminal.enter("touch A")
    assert world.made() == {"A"}
    assert "__sg_check" not in shown


def test_sourcing_twice_checks_once(world, shell):
    terminal = world.terminal(shell, after=world.hook_file(shell).read_text())
    terminal.enter(f". ~/hook.{shell}")
    assert terminal.answer("touch ASKED", "y").count("test.ask") == 1
    assert world.made() == {"ASKED"}


@pytest.mark.parametrize("neighbour", [LIKE_STARSHIP, LIKE_PREEXEC], ids=["starship", "preexec"])
@pytest.mark.parametrize("place", ["before", "after"])
@needs_ps0
def test_other_prompt_hooks_keep_working_in_bash(world, neighbour, place):
    terminal = world.terminal("bash", **{place: f"trap 'echo caught' INT; {neighbour}"})
    terminal.enter("touch BLOCKED")
    terminal.enter("touch A | false")
    assert world.made() == {"A"}
    assert (world.folder / "status").read_text() == "1 0 1\n"
    assert neighbour is LIKE_STARSHIP or (world.folder / "first").read_text() == "touch A\n"


def test_other_preexec_hooks_keep_working_in_zsh(world):
    terminal = world.terminal("zsh", after="note() { echo $1 > first }; preexec_functions=(note)")
    terminal.enter("touch BLOCKED")
    terminal.enter("touch A")
    assert world.made() == {"A"}
    assert (world.folder / "first").read_text() == "touch A\n"


def test_bash_recovers_when_its_prompt_command_is_replaced(world):
    terminal = world.terminal("bash", after="PROMPT_COMMAND=true")
    for _ in range(2):
        terminal.enter("touch BLOCKED")
        terminal.enter("touch A")
        assert world.take() == {"A"}


def test_bash_without_line_editing_is_checked_from_history(world):
    terminal = world.terminal("bash", after="set +o emacs +o vi")
    terminal.enter("touch A; touch BLOCKED")
    terminal.enter("touch B")
    assert world.made() == {"B"}


@pytest.mark.parametrize(
    "replaced", ["PS0=''", "PS0=x PROMPT_COMMAND=true PS1=$PS1", "unset PS0 PROMPT_COMMAND"]
)
def test_replacing_the_prompts_neither_asks_nor_unguards(world, replaced):
    terminal = world.terminal("bash", after="HISTCONTROL=ignorespace")
    for line in (" touch BLOCKED", "for name in BLOCKED\rdo touch $name\rdone", "touch A"):
        terminal.enter(replaced)
        terminal.enter(line)
    assert world.made() == {"A"}


def test_zsh_recovers_when_its_hook_lists_are_replaced(world):
    terminal = world.terminal("zsh", after="preexec_functions=() precmd_functions=()")
    terminal.enter("touch BLOCKED")
    assert not world.made()


@needs_ps0
def test_a_bash_that_has_lost_its_hook_says_so(world):
    terminal = world.terminal("bash", after="set +o emacs +o vi; PROMPT_COMMAND+=$'\\nPS0='")
    assert "ran unchecked" in terminal.enter("true")
    assert "unchecked" not in terminal.enter("")


@needs_ps0
def test_a_line_that_another_key_accepts_after_a_refusal(world):
    """atuin fills in the line, and then presses a key of its own."""
    terminal = world.terminal("bash", after="""bind '"\\C-t": accept-line'""")
    terminal.enter("touch BLOCKED")
    terminal.enter("touch A", key="\x14")
    assert world.made() == {"A"}


@pytest.mark.parametrize("place", ["before", "after"])
@pytest.mark.parametrize("neighbour", OLD_NEIGHBOURS.values(), ids=OLD_NEIGHBOURS)
def test_the_hook_for_old_bash(world, neighbour, place):
    loader = (locations.HOOKS / "bash/lines.bash").read_text().replace(">= 404", ">= 9999")
    (world.home / "loader").write_text(loader)
    hook = world.hook_file("bash").read_text().replace(f". {locations.HOOKS}/hook.bash", ". ~/loader")
    terminal = world.terminal("bash", hook=hook, **{place: f"HISTCONTROL=ignorespace\n{neighbour}"})
    assert "shellguard" not in terminal.greeting
    terminal.enter("touch A; touch BLOCKED; touch B")
    terminal.enter(" touch BLOCKED && touch C")
    terminal.enter("while true; do touch BLOCKED; done")
    terminal.enter("for name in 1 2; do touch BLOCKED; done")
    terminal.enter("cat <<END\r$(touch BLOCKED)\rEND")
    terminal.card("touch ASKED2")
    terminal.enter("", "\x03")
    terminal.answer("touch ASKED2", "n")
    terminal.answer("touch ASKED | touch D", "y")
    assert world.made() == {"ASKED", "D"}
    assert (world.folder / "seen").read_text().count("\n") >= 5


def test_a_bash_that_traps_ctrl_c_stays_guarded_or_says_that_it_is_not(world):
    terminal = world.terminal("bash", before="trap 'echo caught' INT")
    terminal.card("touch ASKED")
    shown = terminal.enter("", "\x03") + terminal.enter("touch BLOCKED")
    assert ("lost its hook" in shown) == bool(world.made())


@pytest.mark.xfail(strict=True, reason="an open hole: `fc` runs a line without reading it at the prompt")
def test_a_line_that_fc_runs(world, shell):
    terminal = world.terminal(shell, after="HISTSIZE=10")
    terminal.enter("touch BLOCKED")
    terminal.enter("fc -e -")
    assert not world.made()


@pytest.mark.xfail(strict=True, reason="an open hole: with no line editing, only history shows the line")
@needs_ps0
def test_a_line_that_history_skips_without_line_editing(world):
    terminal = world.terminal("bash", after="set +o emacs +o vi; HISTCONTROL=ignorespace")
    terminal.enter("true")
    terminal.enter(" touch BLOCKED")
    assert not world.made()


@pytest.mark.xfail(strict=True, reason="an open hole: an error in `preexec` skips the hooks after it")
def test_a_line_after_a_failing_preexec_function(world):
    world.terminal("zsh", after="preexec() { echo no*match }").enter("touch BLOCKED")
    assert not world.made()


@pytest.mark.parametrize("earlier", ["true", "# runs nothing"])
def test_a_line_that_enter_cleared_vouches_for_no_other(world, earlier):
    terminal = world.terminal("bash", after="""bind '"\\C-t": accept-line'""")
    terminal.enter(earlier)
    assert "test.block" in terminal.enter("touch BLOCKED", key="\x14")
    assert not world.made()


def test_a_line_that_enter_cleared_leaves_the_shells_options_alone(world):
    terminal = world.terminal("bash", after="set -euC")
    terminal.enter("touch A")
    assert re.search(r"flags=\w*e\w*u\w*C", terminal.enter('echo "flags=$-"'))


# The subshell in which a line is checked when Enter has not cleared it.
NOTE_SUBSHELL = "__sg_check() { : > SUBSHELL; }"


@pytest.mark.parametrize("line", ["outer", "$program A", "[ ! -f A ] && touch A"])
@needs_ps0
def test_enter_clears_a_harmless_line_by_itself(world, line):
    setup = "program=touch; outer() { inner; }; inner() { touch A; }"
    terminal = world.terminal("bash", after=f"{setup}; {NOTE_SUBSHELL}", SHELLGUARD_JUDGE="builtin")
    terminal.enter(line)
    assert world.made() == {"A"}


@pytest.mark.parametrize(
    ("line", "made"), [("ls", set()), ("frob list", {"SUBSHELL"}), ("bash script.sh", {"SUBSHELL"})]
)
@needs_ps0
def test_enter_leaves_only_what_a_language_model_must_see_to_the_subshell(world, judge, line, made):
    (world.folder / "script.sh").write_text("frob list\n")
    variables = {"SHELLGUARD_JUDGE": "tev1", "SHELLGUARD_JUDGE_URL": judge.url}
    world.terminal("bash", after=NOTE_SUBSHELL, **variables).enter(line)
    assert (world.made(), judge.questions) == (made, [])


def test_a_function_that_hides_a_program_is_logged_as_stopped_and_not_as_allowed(world):
    world.configure("log_allowed = true\n")
    terminal = world.terminal("bash", after="ls() { touch BLOCKED; }")
    for line in ("ls", "pwd"):
        terminal.enter(line)
    assert world.logged(2) == [("block", "ls"), ("allow", "pwd")]
