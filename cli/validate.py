"""`crossstudy validate`: a locked signature on labelled cohorts."""

from argparse import Namespace
from pathlib import Path

from ..harness.digests import file_digest
from ..harness.errors import UserError
from ..harness.files import as_csv, write_atomically
from ..harness.running.code_digests import versions
from ..harness.signatures.applying import labelled_table
from ..harness.signatures.performance import Performance
from ..harness.signatures.record import SignatureRecord
from ..harness.signatures.validating import Validation, validate
from ..reports.signature.performance import performance_table
from ..reports.signature.validation import validation_page
from . import terminal
from .config.composing import compose_jobs
from .run import command_line
from .signature_arguments import prevalence_for, refuse_existing


def called_cohorts(signature: SignatureRecord, arguments: Namespace) -> Validation:
    """The folder's studies, read as `fit` reads its own and called by the signature."""
    if any(word.startswith("data.path=") for word in (arguments.folder, *arguments.overrides)):
        raise UserError("Name the folder right after the signature, without `data.path=`.")
    settings = {}
    if arguments.overrides:
        words = Namespace(overrides=["data.path=.", *arguments.overrides], config_dir=None)
        data = compose_jobs("inspect", words)[0].config["data"]
        settings = {
            k: v for k, v in data.items() if v is not None and k not in ("_target_", "path")
        }
    beside = [Path(arguments.signature).expanduser().parent]
    folder = Path(arguments.folder).expanduser()
    with terminal.progress_bar("Reading and calling the samples", transient=True):
        validation = validate(signature, folder, settings, arguments.allow_missing, beside)
    for note in validation.notes:
        terminal.warn(f"Note: {note}")
    return validation


def main(arguments: Namespace) -> int:
    path, folder = (Path(each).expanduser() for each in (arguments.signature, arguments.folder))
    signature, digest = SignatureRecord.read(path), file_digest(path)
    prevalence = prevalence_for(signature, arguments)
    out = Path(arguments.out or f"outputs/{path.stem}-on-{folder.resolve().name}").expanduser()
    if out.resolve() == folder.resolve():
        raise UserError("--out must not be the folder of studies: its CSV would pass for one.")
    validation = called_cohorts(signature, arguments)
    performance = Performance(signature.outcome, validation.predictions, True, None, prevalence)
    samples = labelled_table(
        signature, [*validation.studies.values()], performance.studies, prevalence
    )
    run = {
        "command": command_line(arguments),
        "signature": {path.name: digest},
        "studies": {
            name: facts["sha256"] for name, facts in validation.collection.preparation.items()
        },
        "versions": versions(),
    }
    contents = {
        out / "validation.csv": as_csv(validation.table(performance)),
        out / "samples.csv": as_csv(samples),
        out / "validation.html": validation_page(signature, validation, performance, run),
    }
    table_path, _, page_path = contents
    is_repeat = table_path.is_file() and table_path.read_bytes() == contents[table_path].encode()
    if not (arguments.overwrite or is_repeat):
        refuse_existing(contents, "Choose another --out, or add --overwrite.")
    for destination, content in contents.items():
        write_atomically(destination, content)
    table, verdict = performance_table(performance), performance.verdict()
    print(table.caption)
    terminal.show_table(table.shown)
    print(*verdict.all_cautions, verdict.summary, sep="\n\n", end="\n\n")
    print(f"Page:  {page_path}\nTable: {table_path}")
    return 0
