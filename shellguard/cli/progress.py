"""A progress bar on standard error."""

import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

import click

Item = TypeVar("Item")


def with_progress(label: str, items: Iterable[Item], count: int) -> Iterator[Item]:
    is_hidden, steps = not sys.stderr.isatty(), max(1, count // 200)
    with click.progressbar(items, count, label, is_hidden, file=sys.stderr, update_min_steps=steps) as bar:
        yield from bar
