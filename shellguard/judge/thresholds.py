"""The thresholds that calibration found: one small file for each language model."""

import contextlib
import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

import msgspec

from shellguard import locations
from shellguard.errors import UserError
from shellguard.files import write_atomically
from shellguard.judge.interface import Probability
from shellguard.judge.llm import prompt
from shellguard.judge.routes import Endpoint


def calibrated(endpoint: Endpoint, environment: Mapping[str, str]) -> float | None:
    with contextlib.suppress(OSError, msgspec.DecodeError):
        return float(msgspec.json.decode(_path(endpoint, environment).read_bytes(), type=Probability))
    return None


def save(endpoint: Endpoint, threshold: float | None, environment: Mapping[str, str]) -> None:
    """None makes the model uncalibrated again."""
    try:
        write_atomically(_path(endpoint, environment), msgspec.json.encode(threshold).decode())
    except OSError as error:
        raise UserError(f"Cannot save the calibration in {error.filename}: {error.strerror}") from error


def _path(endpoint: Endpoint, environment: Mapping[str, str]) -> Path:
    """A threshold holds only for the model, server and prompt that it was measured with."""
    size = os.path.getsize(endpoint.model) if endpoint.kind == "gguf" else 0
    identity = ascii((endpoint.kind, endpoint.url, endpoint.model, size, prompt.completion_prompt("")))
    return locations.data_folder(environment) / "thresholds" / hashlib.sha256(identity.encode()).hexdigest()
