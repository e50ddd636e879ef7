"""The files of a study as cBioPortal gives it."""

import re
from pathlib import Path

from ..errors import UserError, a_few, counted

_VALUES = re.compile(r"data_(mrna|rna_seq|expression).*\.txt", re.IGNORECASE)


def clinical_files(folder: Path) -> tuple[Path, ...]:
    """The samples' file comes first, for it says which patient each is from."""
    parts = ("_sample", "_samples", "", "_patient", "_patients")
    return tuple(path for part in parts for path in folder.glob(f"data_clinical{part}.txt"))


def values_file(folder: Path) -> Path:
    tables = sorted(path for path in folder.iterdir() if _VALUES.fullmatch(path.name))
    # Z-scores have lost the order of the genes within a sample.
    tables = [path for path in tables if "zscore" not in path.name.lower()] or tables
    if len(tables) != 1:
        raise UserError(
            f"{folder} has {counted(len(tables), 'table')} of expression "
            f"({a_few(path.name for path in tables) or 'data_mrna*.txt'}). Name the one to read as "
            "a study's `file` in studies.yaml, or list the folder under `ignore`."
        )
    return tables[0]
