"""`crossstudy ui`: MLflow's UI, from this environment, on loopback."""

import os
import shlex
import socket
import sys
import sysconfig
from argparse import Namespace

from ..harness.errors import UserError
from ..reports.tracking.logbook import last_used_page
from ..reports.tracking.store import QUIET, database, first_line, tracking_uri, without_passwords
from ..reports.tracking.view import HINT

_SERVER = {
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",  # With one worker, 0.5 GB in place of 3.4.
    "PYTHONSAFEPATH": "1",  # Nothing is imported from the working directory.
}


def main(arguments: Namespace) -> int:  # noqa: RET503 (execve does not return)
    uri = tracking_uri()
    if (path := database(uri)) is not None and not path.exists():
        raise UserError(f"There is no {path}. Start the UI in the folder where you ran crossstudy.")
    try:
        page = last_used_page()
    except UserError:
        raise
    except Exception as error:  # a server's or a database's
        shown = without_passwords(uri)
        raise UserError(f"{shown} does not answer: {first_line(error)}") from None
    if uri.startswith(("http://", "https://")):
        server = without_passwords(uri).rstrip("/")
        print(f"MLFLOW_TRACKING_URI names a server. Open {server}/{page}\n{HINT}")
        return 0
    try:
        socket.create_server(("127.0.0.1", arguments.port)).close()
    except (OSError, OverflowError):
        raise UserError(f"Port {arguments.port} is not free. Choose one with --port.") from None
    print(
        f"Open http://127.0.0.1:{arguments.port}/{page}\n{HINT}\nCtrl-C stops the UI.", flush=True
    )
    # Unless it is given a folder, uvicorn puts the working directory first on its path.
    uvicorn = shlex.join(["--log-level=warning", f"--app-dir={sysconfig.get_path('purelib')}"])
    options = {"backend-store-uri": uri, "host": "127.0.0.1", "port": arguments.port, "workers": 1}
    command = [sys.executable, "-m", "mlflow", "server", "--no-serve-artifacts"]
    command += [f"--{key}={value}" for key, value in (options | {"uvicorn-opts": uvicorn}).items()]
    os.execve(sys.executable, command, os.environ | QUIET | _SERVER)
