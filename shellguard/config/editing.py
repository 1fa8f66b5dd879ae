"""Changing one value in the user's config, keeping its comments and layout."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from shellguard.config import schema, source
from shellguard.config.source import Source
from shellguard.config.store import checked


def set_value(key_path: tuple[str, ...], value: object, environment: Mapping[str, str]) -> None:
    """Raises UserError, and changes nothing, if the file is broken before or after."""
    path = str(source.user_config_path(environment))
    file = source.read(path) or Source(path, f"version = {schema.FORMAT_VERSION}\n".encode())
    checked(file)
    original = file.data.decode("utf-8-sig")
    document = tomlkit.parse(original)
    table: Any = document
    for name in key_path[:-1]:
        table = table.setdefault(name, {})
    table[key_path[-1]] = value
    text = document.as_string()
    if "\r\n" in original:  # tomlkit ends the lines that it adds with a bare \n
        text = text.replace("\r\n", "\n").replace("\n", "\r\n")
    checked(Source(path, text.encode()))
    source.write(path, text)
