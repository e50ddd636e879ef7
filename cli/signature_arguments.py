"""Checking the arguments that several commands about signatures have."""

from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..harness.core.outcome import TwoClasses
from ..harness.errors import UserError
from ..harness.signatures.record import SignatureRecord


def signature_path(given: Any, key: str) -> Path:
    path = Path(str(given)).expanduser()
    if path.suffix.lower() != ".json":
        raise UserError(f"{key} must end in .json; got {path}.")
    return path


def refuse_existing(paths: Iterable[Path], remedy: str) -> None:
    for path in (path for path in paths if path.exists()):
        raise UserError(f"{path} exists. {remedy}")


def share(value: Any, key: str) -> float | None:
    if value is not None and not (isinstance(value, float) and 0 < value < 1):
        raise UserError(f"{key} lies between 0 and 1, such as 0.9; got {value!r}.")
    return value


def prevalence_for(signature: SignatureRecord, arguments: Namespace) -> float | None:
    """That of --prevalence, or else the signature's own."""
    given = share(arguments.prevalence, "--prevalence")
    if given and not isinstance(signature.outcome, TwoClasses):
        raise UserError(f"--prevalence is for two classes, not for {signature.outcome.title}.")
    return given or signature.prevalence
