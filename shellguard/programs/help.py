"""Whether a command only asks for help or a version."""

from shellguard import marks
from shellguard.programs.invocation import Invocation
from shellguard.programs.options import option_table
from shellguard.programs.patterns import listed
from shellguard.programs.schema import Condition


def asks_for_help(invocation: Invocation) -> bool:
    """`--help` or `--version` as the sole argument, or `--help` after a described program's subcommands."""
    argv, description = invocation.argv, invocation.description
    if argv[-1] not in ("--help", "--version"):
        return False
    if description is None or len(argv) == 2:
        return len(argv) == 2
    # Its operands may be subcommands that only the rules name, unless it acts on them.
    takes_operands = description.effects or description.runs or description.tasks or description.sends
    return _ends_in_sole_option(invocation, "--help") and not (takes_operands and invocation.operands)


def asks_for_help_on(invocation: Invocation, when: Condition) -> bool:
    """Whether it is just a command that the condition names, and then an unlisted `--help`, `-h` or `-?`."""
    last, description = invocation.argv[-1], invocation.description
    if marks.shown(last) not in ("-h", "-?", "--help") or not _ends_in_sole_option(invocation, last):
        return False
    has_own_meaning = description and last in option_table(description.options)
    longest = max((len(pattern.split()) for pattern in listed(when.command)), default=0)
    return not has_own_meaning and len(invocation.words) <= longest


def _ends_in_sole_option(invocation: Invocation, option: str) -> bool:
    *leading, last = invocation.argv
    return last == option and option in invocation.options and not any(word[:1] == "-" for word in leading)
