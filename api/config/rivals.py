"""The methods that `data.covariates` and `published` add to those that were chosen."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ...harness.core.method import CLINICAL
from ...harness.errors import UserError, a_few, unknown
from ...harness.formats.text import format_of, stem_of
from .order import Config

_HOME = "crossstudy.harness.signatures.published"
_KEYS = ("file", "name", "trained_on", "values")


def with_rivals(methods: Config, covariates: Sequence[str], published: Any) -> Config:
    """`methods` has each one's settings."""
    for name in (
        name for name, m in methods.items() if isinstance(m, dict) and m.get("covariates")
    ):
        raise UserError(f"Method {name} has covariates of its own. Give them as data.covariates=.")
    rivals = list(map(_published, _entries(published)))
    if covariates:
        alone = {"strategy": "meta", "estimator": None}
        rivals.append((CLINICAL, with_covariates(alone, covariates)))
        rivals += [(f"{n}+{CLINICAL}", with_covariates(m, covariates)) for n, m in methods.items()]
    every = dict(methods)
    for name, settings in rivals:
        if every.setdefault(name, settings) is not settings:
            raise UserError(
                f"Two methods would be called {name!r}. Rename one; a published signature takes "
                "{file: PATH, name: NAME}."
            )
    return every


def with_covariates(settings: Any, covariates: Sequence[str]) -> Any:
    return settings | {"covariates": list(covariates)} if isinstance(settings, dict) else settings


def _entries(published: Any) -> list[Config]:
    items = published if isinstance(published, list) else [published] * (published is not None)
    return [dict(item) if isinstance(item, Mapping) else {"file": item} for item in items]


def _published(entry: Config) -> tuple[str, Config]:
    """From Python, `file` may also be a table of weights, or a signature's record."""
    for key in entry.keys() - set(_KEYS):
        raise unknown("key of a published signature:", str(key), _KEYS)
    if (source := entry.pop("file", None)) is None:
        raise UserError(f"A published signature needs a `file`; one has only {a_few(entry)}.")
    if isinstance(source, Mapping):
        name, is_ours = entry.pop("name", "published"), source.get("object") == "Signature"
    else:
        if not (path := Path(source := str(source)).expanduser()).is_file():
            raise UserError(f"published: there is no file {source!r}.")
        name, is_ours = entry.pop("name", stem_of(path)), format_of(path) == ".json"
    if is_ours:
        estimator = {"_target_": f"{_HOME}.PublishedSignature", "signature": source}
    else:
        estimator = {"_target_": f"{_HOME}.PublishedWeights", "weights": source}
    return str(name), {"strategy": "meta", "estimator": estimator | entry}
