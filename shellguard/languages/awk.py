"""Tells an awk program that only reads and prints from one that may write a file or run a command."""

import re
from collections.abc import Iterator

from shellguard import marks
from shellguard.languages.steps import ShellText, Statement, Step

_may_act = re.compile(r'[>|@]|system|"/inet').search
_TOKEN = re.compile(r'"(?:[^"\\\n]|\\.)*+"?|#[^\n]*|\\\n|\w+|\|\||\+\+|--|>[>=]|[^ \t]', re.DOTALL)
_PATTERN = re.compile(r"/(?:[^/\\\n\[]|\\.|\[\^?\]?(?:\[:\w+:\]|[^\]\\\n]|\\.)*+\]?)*+/?")
_ESCAPE = re.compile(r"\\(.)")
_KEYWORDS_BEFORE_VALUE = {"print", "printf", "return", "else", "do", "case", "exit", "in"}
_STANDARD_STREAMS = {'"/dev/stdout"', '"/dev/stderr"', '"/dev/null"'}
_SIGNIFICANT = {"|", "@", "(", ")", "print", "printf", ";", "}", "\n", ">", ">>"}
_PATTERN_TOKEN = "0"  # stands for a regular expression, which is a value
_END_OF_CONDITION = "if ()"


def read_awk(text: str) -> list[Step]:
    if not marks.has_opaque(text) and not _may_act(text):
        return [Statement("awk:read")]
    tokens = list(_tokenize(text))
    if not marks.has_opaque(text) and '"/inet' not in text and not _acts(tokens):
        return [Statement("awk:read")]
    commands = [command for command in _commands(tokens) if not command.startswith(marks.UNKNOWN)]
    return [Statement("awk:acts"), *map(ShellText, filter(None, commands))]


def _ends_value(token: str) -> bool:
    if token in _KEYWORDS_BEFORE_VALUE or token == _END_OF_CONDITION:
        return False
    return token[-1].isalnum() or token[-1] in '_")].' or token in ("++", "--")


def _may_end_statement(token: str) -> bool:
    return token == "print" or _ends_value(token)


def _tokenize(text: str) -> Iterator[str]:
    """A slash divides after a value, and opens a pattern anywhere else, also after `if (...)`."""
    position, previous = 0, ";"
    before_parentheses: list[str] = []
    while match := _TOKEN.search(text, position):
        token, position = match[0], match.end()
        if token[0] in "#\\":
            continue
        if token == "/" and not _ends_value(previous) and (pattern := _PATTERN.match(text, match.start())):
            token, position = _PATTERN_TOKEN, pattern.end()
        yield token
        if token == "(":
            before_parentheses.append(previous)
        elif token == ")" and before_parentheses and before_parentheses.pop() in ("if", "while", "for"):
            token = _END_OF_CONDITION
        previous = token


def _acts(tokens: list[str]) -> bool:
    """`>` redirects only in a print statement, outside its parentheses."""
    depth, print_depth = 0, None
    for index, token in enumerate(tokens):
        if token not in _SIGNIFICANT and not token.endswith("system"):
            continue
        if token in ("|", "@") or token.lstrip("0123456789") == "system":
            return True
        depth += (token == "(") - (token == ")")
        if token in ("print", "printf"):
            print_depth = depth
        elif token in (";", "}") or (token == "\n" and _may_end_statement(tokens[index - 1])):
            print_depth = None
        elif token in (">", ">>") and depth == print_depth and not _is_standard_stream(tokens, index + 1):
            return True
    return False


def _is_standard_stream(tokens: list[str], index: int) -> bool:
    target, after, *_ = [*tokens[index : index + 2], ";", ";"]
    return target in _STANDARD_STREAMS and after in (";", "}", "\n")


def _commands(tokens: list[str]) -> Iterator[str]:
    for index, token in enumerate(tokens[:-1]):
        if token == "system":
            yield _concatenation(tokens[index + 2 : index + 40])
        elif token == "|" and tokens[index + 1] != "getline":
            yield _concatenation(tokens[index + 1 : index + 40])
        elif token == "|" and not _ends_value(tokens[index - 2]):
            yield _concatenation([tokens[index - 1]])


def _concatenation(tokens: list[str]) -> str:
    text, depth = "", 0
    for token in tokens:
        depth += (token == "(") - (token == ")")
        if depth < 0 or token in (";", "}", "\n"):
            break
        if token[0] == '"' and depth == 0:
            text += _ESCAPE.sub(r"\1", token[1:-1])
        elif not text.endswith(marks.UNKNOWN):
            text += marks.UNKNOWN
    return text
