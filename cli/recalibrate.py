"""`crossstudy recalibrate`: a new signature for one site, from a few of its samples."""

from argparse import Namespace

from ..api.signature import load_signature, signature_files
from ..harness.files import refuse_existing
from .words import command_line, folder_and_keys


def main(arguments: Namespace) -> int:
    path, page, _ = signature_files(arguments.out, "--out")
    if not arguments.overwrite:
        refuse_existing([path, page], "Choose another --out, or add --overwrite.")
    folder, keys = folder_and_keys(arguments)
    moved = load_signature(arguments.signature).recalibrate(
        folder,
        study=arguments.study,
        allow_missing=arguments.allow_missing,
        command=command_line(arguments),
        **keys,
    )
    moved.save(path, overwrite=arguments.overwrite)
    print(f"{moved}\n\nSignature: {path}\nPage:      {page}")
    return 0
