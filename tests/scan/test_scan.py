import json
import subprocess

import pytest
import zstandard

from shellguard.scan.files import read_entries
from tests.cli.running import run
from tests.conftest import write_files
from tests.e2e.world import program

MULTI_LINE = "cat <<END\nrm -rf ~\nEND"
TOKEN = "ghp_" + "a1B2" * 9


def rows(*objects):
    return "".join(f"{json.dumps(one)}\n" for one in objects)


def claude(command, call="a", cwd="/work/app", tool="Bash"):
    use = {"type": "tool_use", "id": call, "name": tool, "input": {"command": command}}
    return {"type": "assistant", "cwd": cwd, "message": {"role": "assistant", "content": [use]}}


def codex(name, call, **arguments):
    item = {"type": "function_call", "name": name, "call_id": call, "arguments": json.dumps(arguments)}
    return {"type": "response_item", "payload": item}


CODEX = rows(
    {"type": "session_meta", "payload": {"cwd": "/work/app"}},
    codex("exec_command", "1", cmd="git push -f"),
    codex("shell", "2", command=["bash", "-lc", "ls | wc"], workdir="web"),
    {"type": "turn_context", "payload": {"cwd": "/work/other"}},
    codex("shell_command", "3", command="pwd"),
    codex("update_plan", "4", command="not a command"),
    {"type": "response_item", "payload": {"type": "local_shell_call", "action": {"command": ["ls", "a b"]}}},
    {"type": "event_msg", "payload": {"type": "exec_command_begin", "command": ["pwd"]}},
)


def commands(path, data):
    path.write_bytes(data.encode() if isinstance(data, str) else data)
    return [entry.command for entry in read_entries(path)]


def scanned(*arguments):
    result = run("scan", "--json", *map(str, arguments))
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    ("shell", "script"),
    [
        ("bash", 'HISTTIMEFORMAT=%s; for line; do history -s "$line"; done; history -w "$0"'),
        ("zsh", 'SAVEHIST=9; for line; do print -rs -- "$line"; done; fc -W "$0"'),
        ("zsh", 'SAVEHIST=9; setopt extendedhistory; for line; do print -rs -- "$line"; done; fc -W "$0"'),
    ],
)
def test_histories_as_the_shells_write_them(home, shell, script):
    lines, path = (
        ["echo a", "echo 日本語 ーッ ă", "cat <<END\ntext\nEND", "echo a \\\n  b"],
        home / f"{shell}.txt",
    )
    options = ["--norc", "-c"] if shell == "bash" else ["-fic"]
    environment = {"HOME": str(home), "LANG": "C.UTF-8"}
    command = [program(shell), *options, script, path, *lines]
    subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, start_new_session=True, check=True)
    assert [entry.command for entry in read_entries(path)] == lines


@pytest.mark.parametrize(
    "text",
    [
        "ls\npwd\n",
        "\ufeffls\r\n\r\npwd",
        "\n\nls\n\0\0pwd\n",
        "ls\n#1700000000\npwd\n",
        "#1700000000\nls\npwd",
        ": 1:0;ls\r\n: 2:0;pwd",
    ],
)
def test_a_history_as_people_save_it(home, text):
    assert commands(home / "history", text) == ["ls", "pwd"]


def test_codex_transcripts_plain_and_compressed(home):
    expected = ["git push -f", "ls | wc", "pwd", "ls 'a b'"]
    assert commands(home / "a.jsonl", CODEX) == expected
    assert commands(home / "a.jsonl.zst", zstandard.compress(CODEX.encode())) == expected
    assert [entry.cwd.rstrip("/") for entry in read_entries(home / "a.jsonl")][:3] == [
        "/work/app",
        "/work/app/web",
        "/work/other",
    ]


def test_rows_of_other_shapes_are_passed_over(home):
    odd = [{"message": "command"}, ["command"], {"message": {"content": ["command"]}}, claude(5)]
    text = rows(claude("ls"), claude("x", tool="Skill"), *odd, {"command": "pwd"}) + '{"command": "cut sh'
    assert commands(home / "a.jsonl", text) == ["ls", "pwd"]


def test_by_default_it_reads_the_users_own_files(home, monkeypatch):
    for name in ("HISTFILE", "ZDOTDIR", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)
    assert "Found no shell history" in run("scan").output
    files = {
        ".bash_history": "ls\nrm -r data\nrm -r data\nterraform destroy\necho 'open\n",
        ".zsh_history": ": 1700000000:0;" + MULTI_LINE.replace("\n", "\\\n") + "\n",
        ".claude/projects/app/one.jsonl": rows(claude("rm -r /work/app")),
        ".claude/projects/app/resumed.jsonl": rows(claude("rm -r /work/app"), claude("ls", "b")),
        ".codex/sessions/2026/01/02/rollout.jsonl": CODEX,
    }
    write_files(home, files)
    report = scanned()
    assert [report[key] for key in ("lines", "blocked", "asked", "unread")] == [12, 2, 3, 1]
    assert [(stop["command"], stop["times"]) for stop in report["stops"]] == [
        ("rm -r /work/app", 1),
        ("git push -f", 1),
        ("terraform destroy", 1),
        ("rm -r data", 2),
    ]
    assert report["rules"][0] == {"rule": "files.delete-tree", "lines": 2}
    shown = run("scan").stdout
    assert "Read 12 lines in 5 files" in shown and "2 times, ~/.bash_history:3" in shown


def test_it_goes_by_names_in_the_default_mode_and_keeps_the_users_verdicts(home, project, monkeypatch):
    config = 'mode = "guarded"\n[judge]\nuse = ["selene"]\n[verdicts]\n"git.force-push" = "allow"\n'
    write_files(home, {".config/shellguard/config.toml": config})
    monkeypatch.setenv("SHELLGUARD_MODE", "off")
    lines = ["make", "rm src/app.py", "git push -f", "git reset --hard", "touch MARKER"]
    write_files(home, {"a.jsonl": rows(*({"command": line, "cwd": str(project)} for line in lines))})
    assert [stop["command"] for stop in scanned(home / "a.jsonl")["stops"]] == ["git reset --hard"]
    assert not (project / "MARKER").exists()


def test_a_history_does_not_tell_the_folder(home):
    write_files(home, {"history": "rm -r *\nrm -r .git\nrm -r node_modules\n"})
    stops = [(stop["command"], stop["verdict"]) for stop in scanned(home / "history")["stops"]]
    assert stops == [("rm -r .git", "block"), ("rm -r *", "ask")]


def test_secrets_are_redacted_and_control_characters_stay_text(home):
    write_files(home, {"history": f"TOKEN={TOKEN} git push -f # \x1b[2J\n"})
    shown = run("scan", str(home / "history")).stdout + json.dumps(scanned(home / "history"))
    assert "<redacted>" in shown and TOKEN not in shown and "\x1b" not in shown


def test_many_lines_are_shared_among_processes(home):
    lines = [f"ls {number}" if number % 1000 else f"rm -r {number}" for number in range(3000)]
    write_files(home, {"history": "\n".join(lines)})
    report = scanned(home / "history")
    assert [(stop["command"], stop["line"]) for stop in report["stops"]] == [
        (f"rm -r {number}", number + 1) for number in (0, 1000, 2000)
    ]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [("a", "ls\n".encode("utf-16"), "not UTF-8"), ("a.zst", b"ls\n", "Cannot read")],
)
def test_a_file_that_cannot_be_read_is_named(home, name, data, cause):
    (home / name).write_bytes(data)
    result = run("scan", f"{home}/./{name}")
    assert (result.exit_code, cause in result.output, name in result.output) == (2, True, True)
