"""Joining a table to what is known of its samples, which also tells which way round it is."""

from dataclasses import replace

import numpy as np

from ... import limits
from ...errors import UserError, a_few, counted
from ...formats import gsea, text
from ...formats.names import LABEL
from ...formats.reading import read_tables
from ...formats.settings import StudyFiles
from ...formats.table import Fields, RawTable
from ..genes.annotation import without_annotation
from .columns import Described, label_key
from .orientation import oriented, sides, with_sample_ids
from .sample_sheet import LabelFile


def read_study(files: StudyFiles) -> Described:
    label_files = [LabelFile.read(path) for path in files.labels if text.format_of(path) != ".cls"]
    table = read_tables(files, {cell for each in label_files for cell in each.cells})
    if not files.labels:
        table = with_sample_ids(_with_own_labels(table, files), files)
        return Described(files, table, [], len(table.rows))
    if not label_files:
        side = sides(table, files)[0]
        return _with_cls_labels(oriented(table, side, files, "CLS labels follow them"), files)
    return _with_label_files(table, label_files, files)


def _with_own_labels(table: RawTable, files: StudyFiles) -> RawTable:
    """Put the samples in rows. They are on the side whose fields hold the outcome."""
    names = set(map(text.name_key, filter(None, (files.label_field, *files.time, files.event))))
    classes, possible = set(map(label_key, files.class_labels)), sides(table, files)
    for side in reversed(possible):
        turned = table.with_samples_in_rows(side)
        fields = turned.row_fields
        keys = set(map(text.name_key, (*fields, *turned.columns)))
        is_named = keys & names if names else any(map(LABEL.fullmatch, keys))
        words = {label for label in classes if not label.isdigit()}  # a number may be an id
        has_classes = any(words.intersection(map(label_key, cells)) for cells in fields.values())
        has_groups = any(1 < len(set(cells)) < len(cells) for cells in fields.values())
        if is_named or has_classes or (len(possible) == 1 and has_groups):
            return without_annotation(oriented(table, side, files, "they have the outcome"), files)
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
    table: RawTable, label_files: list[LabelFile], files: StudyFiles
) -> Described:
    """Each file adds fields, or samples. A later one may go by a field of an earlier one."""
    added: Fields = {}
    listed: set[int] = set()
    for label_file in label_files:
        with text.naming(label_file.path):
            table, fields, rows = label_file.join(table, files)
        for name, cells in fields.items():
            earlier = added.get(name, cells)
            added[name] = [old or new for old, new in zip(earlier, cells, strict=True)]
        taken = set(map(text.fold, added))
        kept = {name: c for name, c in table.row_fields.items() if text.fold(name) not in taken}
        table = replace(table, row_fields=added | kept)
        listed |= rows
    # A row with no label may be annotation, so drop it before the values' scale is guessed.
    unlisted = {sample for row, sample in enumerate(table.rows) if row not in listed}
    is_listed = np.isin(np.arange(len(table.rows)), list(listed))
    samples = without_annotation(table, files, is_listed)
    table = replace(
        table.keep_rows(is_listed), decisions=samples.decisions, column_fields=samples.column_fields
    )
    if others := [sample for sample in samples.rows if sample in unlisted]:
        table = table.noting(
            f"Left out {counted(len(others), 'id')} with no label: {a_few(others)}."
        )
    return Described(files, table, list(added), len(samples.rows))
