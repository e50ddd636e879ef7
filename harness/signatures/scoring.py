"""Scoring new samples with a signature. Where a call would be wrong, none is made."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...methods.base import Array
from ...methods.rules import ClassRules, LinearRule, PairRule, Rule, parts_of
from ..errors import UserError, a_few
from .batch import Batch
from .covariates import covariates_of
from .direction import check_direction
from .record import SignatureRecord

MOST_MISSING = 0.5  # of a linear rule's genes, or of its weight


class Scored(NamedTuple):
    scores: Array  # NaN where there is no call
    uncalled: dict[str, Array]  # the samples that got no call, by the reason
    notes: list[str]
    covariates: pd.DataFrame | None = None  # those that the signature uses, as it took them

    @property
    def refusals(self) -> list[str]:
        return [
            f"{a_few(each, 20)} cannot be called: {why}." for why, each in self.uncalled.items()
        ]

    @property
    def is_called(self) -> Array:
        return np.asarray(~np.isnan(self.scores.reshape(len(self.scores), -1)[:, 0]))


def score_batch(signature: SignatureRecord, batch: Batch, allow_missing: bool) -> Scored:
    """Refuse a batch that cannot be trusted as a whole, and else score what can be called."""
    rule, samples = signature.rule, batch.values.index.to_numpy()
    X = batch.values[rule.gene_names].to_numpy()
    _check_genes(rule.gene_names, batch, allow_missing)
    parts = parts_of(rule)
    reasons = np.full(len(X), "", object)
    reasons[np.isnan(X).all(axis=1)] = "none of the signature's genes has a value"
    is_moved = bool(signature.recalibrations or signature.cutoff)
    for part in parts:
        missing = _too_much_missing(part, batch.values[part.gene_names].to_numpy(), is_moved)
        reasons = np.where(reasons == "", missing, reasons)
    is_unusual, notes, covariates = np.zeros(len(X), bool), list[str](), None
    if (reasons == "").any():
        is_reversed, is_unusual, notes = check_direction(signature, batch)
        reasons[is_reversed & (reasons == "")] = (
            "its genes rank opposite to their order in training"
        )
    rows = np.flatnonzero(reasons == "")
    scores = np.full(
        (len(X), len(signature.outcome.call_names)) if len(parts) > 1 else len(X), np.nan
    )
    if len(rows):
        scores[rows] = rule.scores(X[rows])
        reasons[rows] = _undecided(rule, batch.values.iloc[rows], scores[rows])
    if signature.clinical is not None:
        covariates, odd, on_gaps = covariates_of(signature.clinical, batch, allow_missing)
        scores = signature.clinical.scores(covariates, scores)
        reasons, notes = np.where(reasons == "", odd, reasons), [*notes, *on_gaps]
    scores[reasons != ""] = np.nan
    uncalled = {why: samples[reasons == why] for why in dict.fromkeys(reasons[reasons != ""])}
    is_called = reasons == ""
    notes += _gaps(parts[0], np.isnan(X[is_called]), samples[is_called])
    if batch.is_centred and not (signature.bearings and signature.bearings.is_centred):
        notes.append(
            "Caution: the values look centred by gene, which is right only if those of the "
            "training studies were too." + batch.other_measures
        )
    if dead := _dead_genes(signature, batch):
        notes.append(
            f"Caution: {a_few(dead)} {'is' if len(dead) == 1 else 'are'} 0 in every sample, unlike "
            "in training. Were missing values filled with zeros?"
        )
    if len(unusual := samples[is_unusual & is_called]):
        notes.append(
            f"Caution: in {a_few(unusual)} the genes' order is unlike that in training. Check "
            "their quality, and that they are of the same tissue and kind of assay."
        )
    return Scored(scores, uncalled, notes, covariates)


def _check_genes(genes: Sequence[str], batch: Batch, allow_missing: bool) -> None:
    unlisted = set(batch.absent)
    if (absent := [gene for gene in genes if gene in unlisted]) and not allow_missing:
        raise UserError(
            f"{batch.name} lacks {len(absent):,} of the signature's {len(genes):,} genes: "
            f"{a_few(absent, 60)}. --allow-missing goes on without them, if enough are left. "
            "Better, fit again with data.genes=FILE, a list of the genes that are measured there."
        )


def _dead_genes(signature: SignatureRecord, batch: Batch) -> list[str]:
    """The rule's genes that are 0 throughout, though they usually lie above a sample's zeros."""
    is_zero = batch.values.dropna(axis=1, how="all") == 0
    if len(is_zero) < 2 or (is_dead := is_zero.all()).all():
        return []
    share_of_zeros = is_zero.loc[:, ~is_dead].mean(axis=None)
    levels = {
        g: level
        for o in signature.usual_orders[:1]
        for g, level in zip(o.genes, o.levels, strict=True)
    }
    return [
        gene
        for gene in signature.rule.gene_names
        if is_dead.get(gene) and (share_of_zeros == 0 or levels.get(gene, 0) > 2 * share_of_zeros)
    ]


def _too_much_missing(rule: PairRule | LinearRule, X: Array, is_moved: bool) -> Array:
    """For each sample, why its gaps make the cut-off meaningless, or "" if they do not."""
    gaps = np.isnan(X)
    if isinstance(rule, PairRule):
        # Abstentions draw the vote to zero, which is harmless while the cut-off lies there.
        shares = gaps[:, rule.columns].any(axis=2).mean(axis=1) * (is_moved or rule.intercept != 0)
        what = "pairs"
    else:
        weights = np.abs(rule.weights)
        shares = np.maximum(gaps.mean(axis=1), gaps @ weights / (weights.sum() or 1))
        what = "genes or weight"
    reason = f"over half of the signature's {what} has no value, so the cut-off means nothing"
    return np.where(shares > MOST_MISSING, reason, "")


def _undecided(rule: Rule, values: pd.DataFrame, scores: Array) -> Array:
    """For each sample, why its genes' order says nothing, or "" if it says something."""
    if isinstance(rule, ClassRules):
        reasons, calls = np.full(len(values), "", object), scores.argmax(axis=1)
        for part in rule.parts:
            matters = (reasons == "") & ((calls == part.case) | (calls == part.control))
            reasons = np.where(matters, _undecided(part.rule, values, scores), reasons)
        return reasons
    X = values[rule.gene_names].to_numpy()
    if isinstance(rule, PairRule):
        reason = "no pair voted, since in each the two genes are equal or lack a value"
        return np.where(rule.votes(X).any(axis=1), "", reason)
    is_flat = np.nanmax(X, axis=1) == np.nanmin(X, axis=1)
    return np.where(is_flat, "all of the signature's genes have one value", "")


def _gaps(rule: PairRule | LinearRule, gaps: Array, samples: Array) -> Iterator[str]:
    if gaps.any():
        fate = (
            "Their pairs abstained"
            if isinstance(rule, PairRule)
            else "Each was given its median rank in training"
        )
        yield (
            f"Up to {gaps.sum(axis=1).max():,} of the {gaps.shape[1]:,} genes lack a value in "
            f"{a_few(samples[gaps.any(axis=1)])}. {fate}."
        )
