"""A signature's JSON file. Opening one runs no code, and every release opens those of earlier ones.

format, version
    `crossstudy signature`, and 3. Version 1 has no probabilities and cannot be recalibrated, and
    version 2 can be recalibrated only for two classes. Neither records its held-out means.
outcome
    `two_classes`, with `case` and `control`; `several_classes`, with `classes`; or `survival`.
kind: pairs
    `pairs`, each with `first`, `second`, its `scores` by study and any `points`, which are its
    weight in hundredths. `first` below `second` votes for the case. The score is the weighted vote
    plus `intercept`.
kind: linear
    `genes`, each with `weight` and `median_rank`. Rank the genes in the sample, read `reference`
    at each rank, multiply by the weights, and add `intercept`.
kind: classes
    `parts`, each a `rule` of those kinds, whose score counts for the class at position `case` and
    against any `control`. A class's score is the lowest that counts for it, plus its entry in
    `offsets`.
clinical
    With covariates: `terms`, each with a `column`, any `level`, its `centre`, `limits` and
    `weights`; `of_genes`, the same for the genes' score; and `intercepts`. The final score is the
    intercept, plus each weight times its value less its centre.
calibration, prevalence
    The log odds are `slope` × score + `intercept`, plus the log odds of the prevalence.
cutoff, recalibrations
    How and why the cut-off was moved. The intercepts above include the move.
spread
    How the scores varied within and between the held-out studies.
usual_orders, bearings, assumed_direction
    What shows that a file's values are reversed, and whether the training values could all have
    been ΔCt.
fingerprints
    For each training sample, the signs of 1,280 random sums of its ranks, a tag of its id that
    about five samples share, and some digests. Version 2 has fewer, and version 1 knows only its
    unchanged training files. With fewer than 14 genes, a single sample is recognised only if its
    values are unchanged.
verdict, promises, labels
    The page's first words, the held-out means with their limits, and the settings that named the
    outcome in training.
provenance
    The command, the settings, the versions and the SHA-256 of each input.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, TypeAlias

import msgspec
import numpy as np
import pandas as pd
from msgspec import Meta, Struct
from msgspec.structs import replace
from numpy.typing import ArrayLike

from ...methods.base import Array
from ...methods.rules import ClassRules, LinearRule, Rule
from .. import limits
from ..core.calibration import Calibration
from ..core.clinical_rule import ClinicalRule
from ..core.outcome import Outcome, SeveralClasses
from ..core.study import Study
from ..errors import UserError
from ..formats import text
from .gene_order import UsualOrder
from .seen_samples import Fingerprints
from .spread import AnySpread, Shift
from .training_bearings import Bearings

FORMAT = "crossstudy signature"
VERSION = 3

Share: TypeAlias = Annotated[float, Meta(gt=0, lt=1)]
Rate: TypeAlias = Literal["sensitivity", "specificity"]


class Cutoff(Struct, frozen=True):
    """A cut-off that was set for a wanted rate. The rule's intercept includes it."""

    rate: Rate
    wanted: Share
    moved_by: float  # from the score at which both classes are as likely


class Verdict(Struct, frozen=True):
    """How good a signature is, in plain words."""

    summary: str
    cautions: list[str] = []
    cutoff_caution: str = ""  # apart, since recalibration answers it

    @property
    def all_cautions(self) -> list[str]:
        return [*self.cautions, self.cutoff_caution] if self.cutoff_caution else self.cautions


class Recalibration(Struct, frozen=True):
    """A move to a new site. The rule's intercept includes the last one."""

    study: str
    counts: dict[str, int]
    observed_shift: Shift  # of the site's scores, as its reference samples alone have it
    shift: Shift  # after shrinking
    fingerprints: Fingerprints
    sha256: dict[str, str] = {}
    command: str = ""


class TrainingStudy(Struct):
    study: str
    sha256: dict[str, str] = {}  # the file of values comes first


class _Provenance(Struct):
    """The entries of `provenance` that commands read, and that so must have these types."""

    method: str = "an unnamed method"
    studies: list[TrainingStudy] = []


class SignatureRecord(Struct, frozen=True, omit_defaults=True):
    """A locked model, and what is needed to apply it safely. Version 1 has only three fields."""

    outcome: Outcome
    rule: Rule
    provenance: dict[str, Any]
    verdict: Verdict | None = None
    promises: dict[str, tuple[float, float, float]] = {}  # held-out means, with their limits
    labels: dict[str, list[str] | dict[str, list[str]]] = {}  # as keys of studies.yaml
    calibration: Calibration | None = None
    prevalence: Share | None = None
    cutoff: Cutoff | None = None
    spread: AnySpread | None = None
    recalibrations: list[Recalibration] = []
    usual_orders: list[UsualOrder] = []  # the one over most genes comes first
    bearings: Bearings | None = None
    assumed_direction: bool = False  # whether the training values could all have been ΔCt
    trained_like_ct: bool = False  # in version 2, which took Ct values for logs unless it was told
    fingerprints: Fingerprints | None = None
    clinical: ClinicalRule | None = None  # if there is one, it takes the rule's score further

    def __post_init__(self) -> None:
        msgspec.convert(self.provenance, _Provenance)
        rule, outcome = self.rule, self.outcome
        sides = (
            [(p.case, p.control or 0) for p in rule.parts] if isinstance(rule, ClassRules) else []
        )
        n_classes = len(outcome.classes) if isinstance(outcome, SeveralClasses) else 0
        if 1 + max(map(max, sides), default=-1) != n_classes:
            raise ValueError("its rule does not fit its classes")
        widths = (
            {len(self.clinical.intercepts), len(self.clinical.of_genes)} if self.clinical else ()
        )
        if any(width != (n_classes or 1) for width in widths):
            raise ValueError("its clinical rule does not fit its classes")
        if self.spread is not None and not self.spread.fits(outcome):
            raise ValueError("its spread does not fit its outcome")
        if any(
            np.shape(each.shift) != ((n_classes,) if n_classes else ())
            for each in self.recalibrations
        ):
            raise ValueError("its recalibration does not fit its classes")

    @property
    def method(self) -> str:
        return msgspec.convert(self.provenance, _Provenance).method

    @property
    def training_studies(self) -> list[TrainingStudy]:
        return msgspec.convert(self.provenance, _Provenance).studies

    @property
    def all_fingerprints(self) -> list[Fingerprints]:
        """Of the training samples, and of those that have moved the cut-off since."""
        later = [each.fingerprints for each in self.recalibrations]
        return later if self.fingerprints is None else [self.fingerprints, *later]

    @property
    def genes_to_read(self) -> list[str]:
        """The rule's genes, then others that help to check a file if it happens to have them."""
        records = (*self.usual_orders, *self.all_fingerprints, self.bearings)
        others = (gene for record in records if record for gene in record.genes)
        return list(dict.fromkeys([*self.rule.gene_names, *others]))

    def has_seen(self, study: Study, sha256: Mapping[str, str]) -> Array:
        """Which samples shaped the signature, or are from a patient who did.

        `sha256` has the study's files. They are all that a signature of version 1 knows.
        """
        values = pd.DataFrame(study.X, columns=study.genes).reindex(columns=self.genes_to_read)
        patients = study.patients if study.patient_ids is None else study.patient_ids
        over_own = Study(study.name, values, study.y, study.samples, None, patients)
        files = {next(iter(each.sha256.values()), "") for each in self.training_studies}
        is_same_file = self.fingerprints is None and next(iter(sha256.values()), None) in files
        is_seen = np.full(len(study), is_same_file)
        for each in self.all_fingerprints:
            is_seen |= each.recognises(over_own)
        return (
            is_seen if study.patients is None else np.isin(study.patients, study.patients[is_seen])
        )

    @property
    def covariates(self) -> list[str]:
        return [] if self.clinical is None else self.clinical.columns

    def scores(self, X: Array, clinical: pd.DataFrame) -> Array:
        """From the rule's genes and the `covariates`, with none of the checks of `score_batch`."""
        scores = self.rule.scores(X)
        return scores if self.clinical is None else self.clinical.scores(clinical, scores)

    def scores_in(self, study: Study) -> Array:
        X = study.with_genes(self.rule.gene_names).X
        return self.scores(X, study.clinical_table(self.covariates))

    def probabilities(self, scores: Array, prevalence: float | None = None) -> Array | None:
        if self.calibration is None:
            return None
        return self.calibration.probabilities(scores, prevalence or self.prevalence)

    def with_scores_lowered(self, amount: ArrayLike) -> "SignatureRecord":
        """The same signature with a higher cut-off. Several classes take an amount for each."""
        if (last := self.clinical) is None:
            return replace(self, rule=self.rule.lowered(amount))
        intercepts = np.subtract(last.intercepts, amount).tolist()
        return replace(self, clinical=replace(last, intercepts=intercepts))

    def as_json(self) -> str:
        """The fields of the outcome and of the rule stand side by side at the top."""
        fields = msgspec.to_builtins(self)
        record = {
            "format": FORMAT,
            "version": VERSION,
            **fields.pop("outcome"),
            "rule": " ".join(str(self.rule.__doc__).split()),
            **fields.pop("rule"),
            **fields,
        }
        content = msgspec.json.format(msgspec.json.encode(record), indent=1)
        # One that could not be read again is not written.
        limits.check_bytes(len(content) + 1, limits.MAX_SIGNATURE_BYTES, "The signature")
        return content.decode() + "\n"

    @classmethod
    def read(cls, path: Path) -> "SignatureRecord":
        with text.naming(path):
            content = text.load(path, limits.MAX_SIGNATURE_BYTES, is_text=False)[0]
            try:
                return cls._parse(msgspec.json.decode(text.decode(content), type=dict))
            except UserError:
                raise
            except (ValueError, AttributeError, LookupError, TypeError, RecursionError) as error:
                reason = f"it lacks {error}" if isinstance(error, KeyError) else error
                raise UserError(
                    f"it is not a signature from `crossstudy fit` ({reason})."
                ) from None

    @classmethod
    def _parse(cls, record: dict[str, Any]) -> "SignatureRecord":
        if record["format"] != FORMAT:
            raise ValueError(f"its format is not {FORMAT!r}")
        if record["version"] > VERSION:
            raise UserError("it was written by a newer crossstudy. Upgrade to read it.")
        if record["version"] == 1:
            record = record | {"outcome": "two_classes"}
        if record["version"] == 2:
            _list_the_sketches(record)
        if spread := record.get("spread"):
            spread.setdefault("outcome", "two_classes")  # Version 2 has no other.
        signature = msgspec.convert(record | {"outcome": record, "rule": record}, cls)
        rule = signature.rule
        if record["version"] == 1 and isinstance(rule, LinearRule):
            orders = UsualOrder.from_median_ranks(rule.gene_names, rule.levels)
            return replace(signature, usual_orders=orders)
        return signature


def _list_the_sketches(record: dict[str, Any]) -> None:
    """Version 2 has only each sample's order, as the key of a limit that is no longer used."""
    for owner in (record, *record.get("recalibrations", ())):
        for sketches in (owner.get("fingerprints") or {}).get("sketches", ()):
            for study in sketches["studies"]:
                study["samples"] = [[order] for order in study["samples"]]
