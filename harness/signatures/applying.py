"""Applying a signature to a file of new samples."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from ...methods.base import Array
from ...methods.rules import LinearRule, PairRule, Rule
from ..errors import UserError, a_few
from ..inputs.audit import is_centred
from ..inputs.new_samples import read_new_samples
from ..inputs.preparation import Prepared
from ..inputs.settings import StudyFiles
from .signature import Signature


def predict(
    signature: Signature,
    files: StudyFiles,
    allow_missing: bool = False,
    folders: Sequence[Path] = (),
) -> tuple[pd.DataFrame, list[str]]:
    """Return a table of sample, prediction and score, and notes on how they came about."""
    rule = signature.rule
    new = read_new_samples(files, rule.gene_names, folders)
    X, data = new.X, new.whole
    _check_genes(rule, new.absent, files, allow_missing)
    notes = [*data.notes, *_check_samples(rule, X, data, allow_missing)]
    scores = rule.scores(X)
    calls = np.array(signature.outcome.call_names, object)[signature.outcome.calls(scores)]
    return pd.DataFrame({"sample": data.samples, "prediction": calls, "score": scores}), notes


def _check_genes(rule: Rule, absent: list[str], files: StudyFiles, allow_missing: bool) -> None:
    if absent and not allow_missing:
        remedy = (
            "their pairs abstain" if isinstance(rule, PairRule) else "they take their usual rank"
        )
        raise UserError(
            f"{files.file[0]} lacks {len(absent):,} of the signature's {len(rule.gene_names):,} "
            f"genes: {a_few(absent, 60)}. With --allow-missing, {remedy}."
        )


def _check_samples(rule: Rule, X: Array, data: Prepared, allow_missing: bool) -> Iterator[str]:
    """Refuse the samples that cannot be called, and say which others are in doubt."""
    samples, is_pairs = np.array(data.samples), isinstance(rule, PairRule)
    gaps = np.asarray(np.isnan(X).reshape(len(X), -1, 2 if is_pairs else 1).any(axis=2))
    is_flat = np.fmax.reduce(data.values, axis=1) == np.fmin.reduce(data.values, axis=1)
    if (blank := gaps.all(axis=1) | (is_flat & (len(data.genes) > 10))).any():
        raise UserError(f"{a_few(samples[blank])} cannot be called: nothing was measured there.")
    if not (is_pairs or allow_missing) and (sparse := gaps.mean(axis=1) > 0.5).any():
        raise UserError(
            f"Over half of the genes have no value in {a_few(samples[sparse])}. With "
            "--allow-missing, they take their usual rank."
        )
    if gaps.any():
        what = "pairs abstained" if is_pairs else "genes took their usual rank"
        yield (
            f"For lack of values, up to {gaps.sum(axis=1).max():,} of {gaps.shape[1]:,} {what} in "
            f"{a_few(samples[gaps.any(axis=1)])}."
        )
    if is_centred(data.values):
        yield "Caution: the values look centred by gene. The training studies must have been too."
    if isinstance(rule, LinearRule) and rule.levels.std() > 0.2:  # genes have a usual order
        ranks = pd.DataFrame(X).rank(axis=1)
        if (odd := ranks.corrwith(pd.Series(rule.levels), axis=1).to_numpy() < 0.2).any():
            yield f"Caution: in {a_few(samples[odd])} the genes' order is unlike that in training."
