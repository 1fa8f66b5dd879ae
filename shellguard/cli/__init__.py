"""The command line. A command's module is imported only when it runs, which keeps start-up short."""

import importlib
from typing import Any

import click

from shellguard.display import visible
from shellguard.errors import UserError

# name: (module that defines a click command of that name, summary)
COMMANDS = {
    "run": ("shells", "Start a guarded shell, or a program with its shells guarded."),
    "check": ("check", "Judge a line without running it."),
    "explain": ("explain", "Show the commands in a line and each stage's answer."),
    "undo": ("undo", "Bring back what a line destroyed."),
    "scan": ("scan", "Show what would have been stopped in your histories."),
    "install": ("install", "Guard a shell or a coding agent from now on."),
    "uninstall": ("install", "Take shellguard's hook out of a shell or a coding agent."),
    "init": ("shells", "Print the lines that load the hook."),
    "pass": ("approvals", "Grant a refused line one run."),
    "allow": ("allow", "Stop asking about a kind of command in this project."),
    "approve": ("approvals", "Answer the asks of sandboxes and agents in this terminal."),
    "trust": ("trust", "Let this project's .shellguard.toml loosen verdicts."),
    "rules": ("rules", "List the rules, or show one."),
    "judge": ("judge", "Choose, test, measure and teach the judge."),
    "log": ("log", "Read, verify and export the log."),
    "doctor": ("doctor", "Test the hooks, daemon, config, judge, log and saved copies."),
    "daemon": ("daemon", "Start, stop or query the background checker."),
    "mcp": ("mcp", "Serve the checker over MCP on standard input and output."),
}


class _UserErrorExit(click.ClickException):
    exit_code = 2


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"{__name__}.{COMMANDS[cmd_name][0]}")
        defined = (value for value in vars(module).values() if isinstance(value, click.Command))
        return next(command for command in defined if command.name == cmd_name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly
        except (UserError, OSError) as error:
            raise _UserErrorExit("\n".join(map(visible, str(error).split("\n")))) from error


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="shellguard")
def main() -> None:
    """Check each shell command before it runs."""
