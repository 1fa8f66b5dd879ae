"""Real shells in a scratch home, where `touch BLOCKED` is blocked and `touch ASKED` asks."""

import json
import os
import shutil
import subprocess
import sys
import time

import pexpect
import pytest

from shellguard.audit.database import Database
from shellguard.daemon import control
from shellguard.integrations import agent_commands, hook_lines

RULES = """
[[rule]]
id = "test.block"
verdict = "block"
reason = "Makes a blocked marker."
safer = "touch SAFE"
when = { command = "touch", operand = "*BLOCKED*" }

[[rule]]
id = "test.ask"
verdict = "ask"
reason = "Makes a doubtful marker."
when = { command = "touch", operand = "*ASKED*" }
"""
SHELLGUARD = [sys.executable, "-m", "shellguard"]
CARD = r"\[y/(a/)?N\] "
SECONDS = 30
# Each new prompt has the next number, which tells it from one that is only drawn again.
PROMPTS = {
    "bash": "prompts=0 PS1='<$((++prompts))> ' PS2='more> '\n",
    "zsh": "prompts=0 PS2='more> '; precmd() { PS1=\"<$((++prompts))> \" }; unsetopt prompt_sp\n",
}


def program(name):
    """TEST_BASH can name another bash, such as the 3.2 of macOS."""
    found = shutil.which(os.environ.get("TEST_BASH", name) if name == "bash" else name)
    assert found, f"{name} is not installed"
    return found


def bash_version():
    shown = subprocess.check_output([program("bash"), "-c", "echo $BASH_VERSION"], text=True, env={})
    return tuple(map(int, shown.split(".")[:2]))


needs_ps0 = pytest.mark.skipif(bash_version() < (4, 4), reason="an older bash has another hook")


def skip_old_bash(shell):
    """For what docs/shells.md lists as the limits of a bash before 4.4."""
    if shell == "bash" and bash_version() < (4, 4):
        pytest.skip("a limit of old bash")


def wait_until(condition):
    deadline = time.monotonic() + SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def paste(text):
    return f"\x1b[200~{text}\x1b[201~"


class Terminal:
    def __init__(self, command, environment, folder):
        self.process = pexpect.spawn(
            command[0],
            command[1:],
            env=environment,
            cwd=folder,
            timeout=SECONDS,
            dimensions=(50, 300),
            encoding="utf-8",
            codec_errors="replace",
        )
        self.process.delaybeforesend = None
        self.process.ptyproc.delayafterclose = self.process.ptyproc.delayafterterminate = 0.01
        self.prompts = 0

    def send(self, keys):
        self.process.send(keys)

    def expect(self, pattern):
        """All that is shown up to the end of the pattern."""
        self.process.expect(pattern)
        return self.process.before + self.process.after

    def prompt(self):
        shown = ""
        while True:
            shown += self.expect(r"<(\d+)> ")
            if (number := int(self.process.match[1])) > self.prompts:
                self.prompts = number
                return shown

    def enter(self, keys, key="\r"):
        self.send(keys + key)
        return self.prompt()

    def enter_shell(self, line):
        self.send(line + "\r")
        self.prompts = 0
        self.expect(r"\n.*<1> ")
        self.prompts = 1

    def card(self, line):
        self.send(line + "\r")
        return self.expect(CARD)

    def answer(self, line, answer):
        return self.card(line) + self.enter(answer)

    def finish(self):
        self.process.expect(pexpect.EOF)
        self.process.close()
        return self.process.exitstatus


class World:
    def __init__(self, home, runtime):
        self.home = home
        self.folder = home / "my project"
        self.folder.mkdir()
        self.environment = {
            "HOME": str(home),
            "XDG_RUNTIME_DIR": str(runtime),
            "PATH": os.pathsep.join([str(home / "bin"), os.path.dirname(program("bash")), os.defpath]),
            "TERM": "xterm",
            "LANG": "C.UTF-8",
            "SHELLGUARD_JUDGE": "off",
        }
        self._terminals = []
        self.configure()
        for shell in hook_lines.SHELLS:
            self.hook_file(shell).write_text(hook_lines.init_lines(shell))

    def configure(self, settings=""):
        path = self.home / ".config/shellguard/config.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(settings + RULES)
        path.chmod(0o600)

    def hook_file(self, shell):
        return self.home / f"hook.{shell}"

    def hook_sandboxes(self):
        self.environment["BASH_ENV"] = str(self.hook_file("bash"))
        (self.home / ".zshenv").write_text(self.hook_file("zsh").read_text())

    def add_program(self, name, script):
        """A program that no rule knows."""
        path = self.home / "bin" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def made(self):
        """The markers, which are named in capitals."""
        return {path.name for path in self.folder.iterdir() if path.name.isupper()}

    def take(self):
        markers = self.made()
        for marker in markers:
            (self.folder / marker).unlink()
        return markers

    def start(self, command, stdin=subprocess.PIPE, cwd=None, **variables):
        return subprocess.Popen(
            [program(command[0]), *command[1:]],
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=self.environment | variables,
            cwd=cwd or self.folder,
            encoding="utf-8",
            errors="surrogateescape",
            start_new_session=True,
        )

    def run(self, command, text=None, **options):
        with self.start(command, **options) as process:
            try:
                output, errors = process.communicate(text, timeout=SECONDS)
            finally:
                process.kill()
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def event(self, line):
        return json.dumps({"tool_name": "Bash", "tool_input": {"command": line}, "cwd": str(self.folder)})

    def agent(self, line, agent="claude-code", **variables):
        """The hook's decision and its reason; None and "" if it gives none."""
        result = self.run(agent_commands.agent_command(agent), self.event(line), **variables)
        assert result.returncode == 0, result.stderr
        reply = json.loads(result.stdout or "{}").get("hookSpecificOutput", {})
        return reply.get("permissionDecision"), reply.get("permissionDecisionReason", "")

    def spawn(self, command, **variables):
        self._terminals.append(Terminal(command, self.environment | variables, self.folder))
        return self._terminals[-1]

    def write_startup(self, shell, text):
        (self.home / f".{shell}rc").write_text(PROMPTS[shell] + text + "\n")

    def terminal(self, shell, before="", after="", hook=None, **variables):
        hook = self.hook_file(shell).read_text() if hook is None else hook
        self.write_startup(shell, "\n".join([before, hook, after]))
        # -d leaves out the machine's own zsh start-up files.
        terminal = self.spawn([program(shell), *["-d"] * (shell == "zsh")], **variables)
        terminal.greeting = terminal.prompt()
        return terminal

    def give_pass(self, *arguments, answer="y"):
        terminal = self.spawn([*SHELLGUARD, "pass", *arguments])
        shown = terminal.expect(CARD)
        terminal.send(answer + "\r")
        assert terminal.finish() == (answer != "y")
        return shown

    def approver(self):
        terminal = self.spawn([*SHELLGUARD, "approve"])
        terminal.expect("Waiting for asks")
        return terminal

    def logged(self, count):
        def entries():
            found = Database(self.environment).read()[1]
            return found if len(found) >= count else None

        return [(entry.event, entry.line.strip()) for entry in wait_until(entries)]

    def daemon(self):
        control.start(self.environment)
        return control.process(self.environment)

    def close(self):
        for terminal in self._terminals:
            terminal.process.close(force=True)
