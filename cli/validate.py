"""`crossstudy validate`: a locked signature on labelled cohorts."""

from argparse import Namespace
from pathlib import Path

from ..api.signature import load_signature
from .words import command_line, reading_keys


def main(arguments: Namespace) -> int:
    path, folder = (Path(each).expanduser() for each in (arguments.signature, arguments.folder))
    signature = load_signature(path)
    out = Path(arguments.out or f"outputs/{path.stem}-on-{folder.resolve().name}").expanduser()
    validation = signature.validate(
        folder,
        prevalence=arguments.prevalence,
        horizon=arguments.horizon,
        allow_missing=arguments.allow_missing,
        command=command_line(arguments),
        **reading_keys(arguments),
    )
    validation.save(out, overwrite=arguments.overwrite)
    print(f"{validation}\n\nPage:  {out / 'validation.html'}\nTable: {out / 'validation.csv'}")
    return 0
