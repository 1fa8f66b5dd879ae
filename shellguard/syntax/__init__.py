"""Text to one small tree. The scanner is the lexer, and bashlex parses the outline that it writes."""

from time import thread_time

from shellguard.syntax import limits
from shellguard.syntax.scanner import Scanner
from shellguard.syntax.source import ParseState, Source
from shellguard.syntax.tree import If, Node, Parsed, Sequence, Test
from shellguard.syntax.zsh_scanner import ZshScanner


def parse(text: str, dialect: str = "bash") -> Parsed:
    """Never raises. Text that is not bash is tried as zsh, since callers often do not know the shell."""
    if len(text) > limits.MAX_CHARACTERS:
        head = parse(text[: text.rfind("\n", 0, limits.OVERSIZE_HEAD) + 1], dialect)
        return Parsed(head.tree, head.comments, limits.TOO_LONG)
    deadline = thread_time() + limits.MAX_SECONDS
    try:
        return _read(text, ParseState(deadline), zsh=True) if dialect == "zsh" else _as_bash(text, deadline)
    except RecursionError:  # the caller was already deep
        return Parsed(Sequence(()), (), limits.TOO_DEEP)


def _as_bash(text: str, deadline: float) -> Parsed:
    state, zsh_state = ParseState(deadline), ParseState(deadline)
    bash = _read(text, state, zsh=False)
    if state.limit or not (state.error or state.looks_like_zsh):
        return bash
    zsh = _read(text, zsh_state, zsh=True)
    if zsh.problem:
        return Parsed(bash.tree, bash.comments, zsh_state.limit or bash.problem)
    if state.error:
        if not state.runs_up_to:
            return zsh
        # If the shell is bash after all, it runs the lines before the one that it rejects.
        bash = _read(text[: state.runs_up_to], ParseState(deadline), zsh=False)
    # Which shell it is becomes a test that may go either way.
    tree = zsh.tree if zsh.tree == bash.tree else If(Test(()), zsh.tree, bash.tree)
    return Parsed(tree, tuple(dict.fromkeys(zsh.comments + bash.comments)), bash.problem)


def _read(text: str, state: ParseState, *, zsh: bool) -> Parsed:
    tree, _ = _read_commands(Source(text, zsh, state, _read_commands), 0, "")
    return Parsed(tree, tuple(state.comments), state.limit or state.error)


def _read_commands(source: Source, start: int, closer: str) -> tuple[Node, int]:
    """Reads a whole text, or with a closer the body of a substitution."""
    state = source.state
    depth, outer_pending, in_substitution = state.depth, source.pending, source.in_substitution
    state.depth, source.pending, source.in_substitution = depth + 1, [], closer == ")"
    scanner = (ZshScanner if source.zsh else Scanner)(source, start)
    tree = scanner.scan(closer)
    outer_pending += source.pending
    state.depth, source.pending, source.in_substitution = depth, outer_pending, in_substitution
    return tree, source.close(scanner.position, closer, start)
