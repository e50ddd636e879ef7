"""`crossstudy validate`: a locked signature on labelled cohorts."""

from argparse import Namespace
from pathlib import Path

from ..api.signature import load_signature
from .words import command_line, folder_and_keys


def main(arguments: Namespace) -> int:
    path = Path(arguments.signature).expanduser()
    folder, keys = folder_and_keys(arguments)
    signature = load_signature(path)
    out = Path(arguments.out or f"outputs/{path.stem}-on-{folder.resolve().name}").expanduser()
    validation = signature.validate(
        folder,
        prevalence=arguments.prevalence,
        horizon=arguments.horizon,
        allow_missing=arguments.allow_missing,
        command=command_line(arguments),
        **keys,
    )
    validation.save(out, overwrite=arguments.overwrite)
    print(f"{validation}\n\nPage:  {out / 'validation.html'}\nTable: {out / 'validation.csv'}")
    return 0
