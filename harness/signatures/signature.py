"""The signature file: versioned JSON, which holds numbers and names and never code."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...methods.base import Array
from ...methods.missing import fill_test_gaps
from ...methods.normalisation import onto_reference
from ...methods.pairs.voting import decision_scores, pair_votes
from ..core.study import repeated
from ..errors import UserError
from ..inputs import limits, text

FORMAT = "crossstudy signature"
VERSION = 1


def _numbers(values: Any, *shape: int) -> Array:
    array = np.array(values, np.float64)
    if array.shape != shape or not array.size or not np.isfinite(array).all():
        raise ValueError("numbers are missing or not finite")
    return array


@dataclass(frozen=True)
class PairRule:
    genes: list[str]  # the first and second gene of each pair in turn
    studies: list[str]
    study_scores: Array  # (studies, pairs)

    @property
    def pairs(self) -> Array:
        return np.arange(len(self.genes)).reshape(-1, 2)

    def scores(self, X: Array) -> Array:
        return decision_scores(pair_votes(X, self.pairs), self.study_scores)

    def record(self) -> dict[str, Any]:
        return {
            "kind": "pairs",
            "rule": "A pair votes for the case when `first` is below `second` in a sample.",
            "pairs": [
                {
                    "first": self.genes[first],
                    "second": self.genes[second],
                    "scores": dict(zip(self.studies, scores.tolist(), strict=True)),
                }
                for (first, second), scores in zip(self.pairs, self.study_scores.T, strict=True)
            ],
        }

    @classmethod
    def parse(cls, record: Any) -> "PairRule":
        pairs = record["pairs"]
        studies = list(pairs[0]["scores"])
        scores = [[pair["scores"][study] for pair in pairs] for study in studies]
        genes = [pair[side] for pair in pairs for side in ("first", "second")]
        rule = cls(genes, studies, _numbers(scores, len(studies), len(pairs)))
        if (np.abs(rule.study_scores) > 1).any():
            raise ValueError("a pair's score lies outside -1 to 1")
        return rule


@dataclass(frozen=True)
class LinearRule:
    genes: list[str]
    weights: Array
    intercept: float
    reference: Array
    levels: Array  # each gene's median rank in training, from 0 to 1

    def scores(self, X: Array) -> Array:
        mapped = onto_reference(fill_test_gaps(X, self.levels), self.reference)
        # Summed by sample: a matrix product's rounding could depend on the other samples.
        return np.array([(sample * self.weights).sum() + self.intercept for sample in mapped])

    def record(self) -> dict[str, Any]:
        columns = zip(self.genes, self.weights.tolist(), self.levels.tolist(), strict=True)
        return {
            "kind": "linear",
            "rule": "Rank the genes in a sample, read `reference` at each rank, weight, and add "
            "`intercept`. Above zero is the case.",
            "intercept": self.intercept,
            "genes": [{"gene": g, "weight": w, "median_rank": level} for g, w, level in columns],
            "reference": self.reference.tolist(),
        }

    @classmethod
    def parse(cls, record: Any) -> "LinearRule":
        genes = record["genes"]
        weights, levels = (
            _numbers([gene[key] for gene in genes], len(genes)) for key in ("weight", "median_rank")
        )
        if not ((levels >= 0) & (levels <= 1)).all():
            raise ValueError("a median_rank lies outside 0 to 1")
        intercept, reference = _numbers(record["intercept"]), record["reference"]
        names = [gene["gene"] for gene in genes]
        return cls(names, weights, float(intercept), _numbers(reference, len(genes)), levels)


_RULES: dict[str, type[PairRule | LinearRule]] = {"pairs": PairRule, "linear": LinearRule}


@dataclass(frozen=True)
class Signature:
    rule: PairRule | LinearRule
    case: str
    control: str
    provenance: dict[str, Any]

    def as_json(self) -> str:
        head = {"format": FORMAT, "version": VERSION, "case": self.case, "control": self.control}
        record = {**head, **self.rule.record(), "provenance": self.provenance}
        return json.dumps(record, indent=1, ensure_ascii=False, allow_nan=False) + "\n"

    @classmethod
    def read(cls, path: Path) -> "Signature":
        with text.naming(path):
            content = text.load(path, limits.MAX_SMALL_FILE_BYTES, is_text=False)[0]
            try:
                return cls._parse(json.loads(content))
            except UserError:
                raise
            except (ValueError, LookupError, TypeError, RecursionError, OverflowError) as error:
                reason = f"it lacks {error}" if isinstance(error, KeyError) else error
                raise UserError(
                    f"it is not a signature from `crossstudy fit` ({reason})."
                ) from None

    @classmethod
    def _parse(cls, record: Any) -> "Signature":
        if record["format"] != FORMAT:
            raise ValueError(f"its format is not {FORMAT!r}")
        if record["version"] > VERSION:
            raise UserError("it was written by a newer crossstudy. Upgrade to read it.")
        rule = _RULES[record["kind"]].parse(record)
        names = [*rule.genes, record["case"], record["control"]]
        if not all(isinstance(name, str) for name in names) or repeated(rule.genes):
            raise ValueError("its genes must be distinct, and they and its labels text")
        return cls(rule, record["case"], record["control"], record["provenance"])
