"""`crossstudy report`: a result folder's tables and report again."""

from argparse import Namespace
from pathlib import Path

from ..api.reporting import report, requests_in
from ..reports.page.plain_text import table_as_text


def main(arguments: Namespace) -> int:
    folders, out = [], arguments.out
    for word in arguments.folders:
        if word.startswith("out=") and not Path(word).exists():  # as `run` spells it
            out = word.removeprefix("out=")
        else:
            folders.append(word)
    if arguments.list:
        for folder in folders:
            print(table_as_text(requests_in(folder)))
            print(f"* is the one that {folder} shows. For another, add --request KEY.")
        return 0
    keys = ("overwrite", "request", "baseline", "metric", "config_dir")
    result = report(
        folders, out=out, verbose=True, **{key: getattr(arguments, key) for key in keys}
    )
    return int(not result.is_complete)
