"""Where MLflow's store is, and opening it. MLflow itself is imported late, for it takes seconds."""

import logging
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlparse

from ...harness.errors import UserError
from ...harness.files import locked
from .moving import follow_move

# The product contacts no host that the user did not name.
QUIET = {"MLFLOW_DISABLE_TELEMETRY": "true", "MLFLOW_MODEL_CATALOG_URI": ""}
# By default MLflow tries a server that is down for minutes. `crossstudy report` can log later.
_IMPATIENT = {
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "20",
}
_SQLITE = "sqlite:///"
_ARTIFACTS = "mlflow-artifacts"


def tracking_uri() -> str:
    return os.environ.get("MLFLOW_TRACKING_URI") or _sqlite_uri(Path.cwd() / "mlflow.db")


def database(uri: str) -> Path | None:
    if not uri.startswith(_SQLITE):
        return None
    return Path(unquote(uri.removeprefix(_SQLITE).partition("?")[0])).resolve()


def artifact_location() -> str | None:
    """Beside a local store. A server chooses for itself."""
    path = database(tracking_uri())
    return (path.parent / _ARTIFACTS).as_uri() if path else None


def without_passwords(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def first_line(error: BaseException) -> str:
    return without_passwords(str(error).strip().partition("\n")[0])[:500]


@contextmanager
def connected() -> Iterator[Any]:
    """A client. One process at a time uses a local store, and none meets it half made."""
    uri = tracking_uri()
    if (path := database(uri)) is None:
        yield _client(uri)
        return
    with locked(path.with_name(f"{path.name}.lock")):
        if not path.exists():
            with tempfile.TemporaryDirectory(prefix=f"{path.name}.", dir=path.parent) as folder:
                _client(_sqlite_uri(Path(folder, "new.db"))).search_experiments()
                Path(folder, "new.db").replace(path)
        client = _client(uri)
        follow_move(client, path.parent / _ARTIFACTS)
        yield client


def _sqlite_uri(path: Path) -> str:
    return _SQLITE + quote(path.as_posix())


def _client(uri: str) -> Any:
    is_folder = urlparse(uri).scheme in ("", "file") and uri != "databricks"
    if is_folder and "MLFLOW_ALLOW_FILE_STORE" not in os.environ:
        raise UserError(
            f"MLFLOW_TRACKING_URI is {uri}, a folder, and MLflow no longer keeps runs in folders. "
            "Unset it to use mlflow.db, or set it to sqlite:///FILE or to a server."
        )
    os.environ.update(QUIET | {"MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true"})
    for key, value in _IMPATIENT.items():
        os.environ.setdefault(key, value)
    from mlflow import MlflowClient

    for name in ("mlflow", "alembic"):
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        return MlflowClient(uri)
    except Exception as error:  # MLflow's, Alembic's or SQLAlchemy's
        raise UserError(_why_closed(uri, first_line(error))) from None


def _why_closed(uri: str, reason: str) -> str:
    shown = without_passwords(uri)
    if "database schema" in reason or "locate revision" in reason:
        upgrade = shlex.join([sys.executable, "-m", "mlflow", "db", "upgrade", shown])
        return (
            f"Another version of MLflow wrote the store. If that one is older, copy the store and "
            f"run `{upgrade}`. If it is newer, upgrade MLflow here."
        )
    return (
        f"MLflow cannot open {shown} ({reason}). Name another store in MLFLOW_TRACKING_URI, and "
        "fill it with `crossstudy report`."
    )
