"""The words of a command line as Hydra's overrides. Paths, labels and names are taken as typed."""

import inspect
import pkgutil
import re
from pathlib import Path
from typing import Any

from hydra.core.override_parser.types import Quote, QuotedString
from omegaconf import DictConfig

from ...harness.errors import UserError

_NAMES = ("out", "name", "model", "baseline", "protocol.train", "protocol.test")


def key_of(word: str) -> str:
    return word.partition("=")[0].lstrip("+~")


def literal(value: Any) -> Any:
    """Escape what OmegaConf would take for an interpolation."""
    if isinstance(value, dict):
        return {key: literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [literal(item) for item in value]
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", value) if isinstance(value, str) else value


def in_hydra_grammar(word: str, config: DictConfig) -> str:
    """Quote a text for the user: Hydra's grammar has no room for `données.csv` or `t(8;21)`."""
    key, equals, text = word.partition("=")
    types = _accepted_types(key.lstrip("+"), config)
    is_text = types & {"str", "Path"} and not types & {"int", "float", "bool", "Literal"}
    if not (equals and is_text) or text == "null":
        return word
    if not text:
        raise UserError(f"{key} has no value.")
    if types & {"Mapping", "dict"} and text[0] + text[-1] == "{}":
        return word
    if types & {"Sequence", "list", "tuple"} and text[0] + text[-1] == "[]":
        return f"{key}=" + ",".join(map(_quoted_list, re.split(r"(?<=\]), *(?=\[)", text)))
    parts = text.split(",")
    is_sweep = "Path" in types and not is_path(text) and all(map(is_path, parts))
    return f"{key}={','.join(map(quoted, parts if is_sweep else [text]))}"


def is_path(text: str) -> bool:
    return bool(text) and Path(_unquoted(text)).expanduser().exists()


def _accepted_types(key: str, config: DictConfig) -> set[str]:
    """The names in a key's annotation, if it is a name or belongs to a source that reads files."""
    if key in _NAMES:
        return {"str"}
    if key == "data.path":
        return {"Path"}
    group, _, name = key.partition(".")
    source = config.get("data")
    if group != "data" or not isinstance(source, DictConfig) or "path" not in list(source):
        return set()
    try:
        parameter = inspect.signature(pkgutil.resolve_name(source["_target_"])).parameters[name]
    except Exception:  # A mistyped key or a broken plugin gets its message when it is built.
        return set()
    names = set(re.findall(r"\w+", str(parameter).partition(":")[2].partition("=")[0]))
    return names | {"str", "list", "dict"} if "Any" in names else names


def _unquoted(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _quoted_list(text: str) -> str:
    items = re.findall(r"""\s*('[^']*'|"[^"]*"|[^,]+)""", text[1:-1])
    return f"[{','.join(quoted(item.strip()) for item in items)}]"


def quoted(text: str) -> str:
    return QuotedString(literal(_unquoted(text)), Quote.single).with_quotes()
