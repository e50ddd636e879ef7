"""Joining a table to what is known of its samples, which also tells which way round it is."""

from collections.abc import Set
from dataclasses import replace

import numpy as np

from ... import limits
from ...core.study import repeated
from ...errors import UserError, a_few, counted
from ...formats import gsea, text
from ...formats.reading import read_tables
from ...formats.settings import StudyFiles
from ...formats.table import Fields, RawTable
from .columns import LABEL, SAMPLE, Described, is_covariate, label_key
from .sample_sheet import LabelFile


def read_study(files: StudyFiles) -> Described:
    label_files = [LabelFile.read(path) for path in files.labels if text.format_of(path) != ".cls"]
    table = read_tables(files, {cell for each in label_files for cell in each.cells})
    samples_in = files.samples_in or table.samples_in
    if not files.labels:
        table = with_distinct_ids(_with_own_labels(table, samples_in, files))
        described = Described(files, table, [], len(table.rows))
    elif not label_files:
        described = _with_cls_labels(table.with_samples_in_rows(samples_in or "columns"), files)
    else:
        described = _with_label_files(table, label_files, samples_in, files)
    return replace(described, table=without_covariates(described.table, files))


def _with_own_labels(table: RawTable, samples_in: str | None, files: StudyFiles) -> RawTable:
    """Put the samples in rows. They are on the side whose fields hold the outcome."""
    names = set(map(text.name_key, filter(None, (files.label_field, *files.time, files.event))))
    classes = set(map(label_key, files.class_labels))
    for side in [samples_in] if samples_in else ["rows", "columns"]:
        oriented = table.with_samples_in_rows(side)
        fields = oriented.row_fields
        keys = set(map(text.name_key, (*fields, *oriented.columns)))
        is_named = keys & names if names else any(map(LABEL.fullmatch, keys))
        words = {label for label in classes if not label.isdigit()}  # a number may be an id
        has_classes = any(words.intersection(map(label_key, cells)) for cells in fields.values())
        has_groups = any(1 < len(set(cells)) < len(cells) for cells in fields.values())
        if is_named or has_classes or (samples_in and has_groups):
            return oriented
    raise UserError(
        f"{files.file[0]} has no labels. Add {files.name}.labels.csv (sample,label), or name its "
        "column of labels as label_field in studies.yaml. If it is not a study, list it there "
        "under `ignore:`; files of one sample each are joined by `file: counts/*.txt`."
    )


def _with_cls_labels(table: RawTable, files: StudyFiles) -> Described:
    path = files.labels[0]
    with text.naming(path):
        content, digest = text.load(path, limits.MAX_SMALL_FILE_BYTES)
        labels = gsea.parse_cls(text.lines_of(content))
        if len(labels) != len(table.rows):
            raise UserError(f"it has {len(labels)} labels for {len(table.rows)} samples.")
    fields = table.row_fields | {"label": labels}
    table = replace(table, row_fields=fields, digests=table.digests | {path: digest})
    return Described(files, table, ["label"], len(labels))


def _with_label_files(
    table: RawTable, label_files: list[LabelFile], samples_in: str | None, files: StudyFiles
) -> Described:
    """Each file adds fields, or samples. A later one may go by a field of an earlier one."""
    added: Fields = {}
    listed: set[int] = set()
    for label_file in label_files:
        with text.naming(label_file.path):
            table, fields, rows = label_file.join(table, samples_in, files)
        for name, cells in fields.items():
            earlier = added.get(name, cells)
            added[name] = [old or new for old, new in zip(earlier, cells, strict=True)]
        taken = set(map(text.fold, added))
        kept = {name: c for name, c in table.row_fields.items() if text.fold(name) not in taken}
        table, samples_in = replace(table, row_fields=added | kept), "rows"
        listed |= rows
    # A row with no label may be annotation, so drop it before the values' scale is guessed.
    n_samples = len(table.rows)
    if others := [sample for row, sample in enumerate(table.rows) if row not in listed]:
        table = table.keep_rows([row in listed for row in range(n_samples)])
        table = table.noting(
            f"Left out {counted(len(others), 'id')} with no label: {a_few(others)}."
        )
    return Described(files, table, list(added), n_samples)


def with_distinct_ids(table: RawTable) -> RawTable:
    """Find other row names if these repeat, as when the first column holds patients or labels."""
    if not repeated(table.rows):
        return table
    for name, cells in table.row_fields.items():
        if SAMPLE.fullmatch(text.name_key(name)):
            return table.with_row_names(cells)
        if cells == table.rows and LABEL.fullmatch(text.name_key(name)):
            return table.with_row_names([f"row {row + 1}" for row in range(len(cells))])
    return table


def without_covariates(
    table: RawTable, files: StudyFiles, keep: Set[str] = frozenset()
) -> RawTable:
    """Numbers beside the genes that describe the samples become fields.

    Otherwise a coded label would pass for a perfect gene.
    """
    named = set(map(text.name_key, files.field_names))
    fields = set(map(text.name_key, table.row_fields))
    chosen = [
        table.columns[column] not in keep
        # ESR1 may be both a field and a gene.
        and (is_covariate(key) or key in named or (key in fields and _is_coded(table, column)))
        for column, key in enumerate(map(text.name_key, table.columns))
    ]
    if not any(chosen):
        return table
    names = a_few(name for name, is_chosen in zip(table.columns, chosen, strict=True) if is_chosen)
    described = table.with_columns_as_fields(chosen)
    described = replace(described, row_fields=described.row_fields | table.row_fields)
    return described.noting(f"Took {names} for facts about the samples, not for genes.")


def _is_coded(table: RawTable, column: int) -> bool:
    return len(np.unique(table.values[:, column])) <= 3
