"""Short ways to look at a parsed text, and to ask a real shell about it."""

import shutil
import subprocess

from msgspec import Struct

from shellguard.syntax import parse, tree


def read(text, dialect="bash"):
    """The tree of a text that must be read in full."""
    parsed = parse(text, dialect)
    assert parsed.problem is None
    return parsed.tree


def walk(item):
    if isinstance(item, Struct):
        yield item
        item = tuple(getattr(item, field) for field in item.__struct_fields__)
    if isinstance(item, tuple):
        for child in item:
            yield from walk(child)


def literal(word):
    return "".join(part.text if isinstance(part, tree.Literal) else "?" for part in word.parts)


def programs(item):
    return {literal(node.words[0]) for node in walk(item) if isinstance(node, tree.Simple) and node.words}


def shape(item):
    """The tree in one line, with each simple command as its source."""
    match item:
        case tree.Simple():
            return item.source
        case tree.Word():
            return literal(item)
        case Struct():
            fields = (getattr(item, field) for field in item.__struct_fields__)
            return f"{type(item).__name__}({', '.join(shape(field) for field in fields if field)})"
        case tuple():
            return " ".join(f"[{shape(child)}]" for child in item)
    return str(item)


def run_shell(shell, script, folder):
    """Runs with no programs on PATH, so that only builtins can do anything."""
    environment = {"PATH": str(folder / "no-programs"), "HOME": str(folder), "LC_ALL": "C.UTF-8"}
    command = [shutil.which(shell), "-f" if shell == "zsh" else "--norc", "-c", script]
    return subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=30
    )
