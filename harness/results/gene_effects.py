"""The meta-analysis of each gene that two studies or more measure."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.stats import false_discovery_control

from ...methods.base import Array
from ...methods.meta_analysis import hedges_g, paule_mandel
from ...methods.missing import fill_training_gaps, usable_genes
from ...methods.survival.univariate import univariate_cox
from ..core.collection import Collection
from ..core.outcome import Outcome, SeveralClasses, Survival
from ..core.study import Study
from ..errors import UserError, a_few
from ..stats.evidence import Row
from ..stats.intervals import around
from ..stats.random_effects import i_squared

FDR = 0.05
_LEAST = 2  # of each class, or events, in a study; and studies, for a gene


@dataclass(frozen=True)
class MetaAnalysis:
    """Hedges' g on limma's moderated SD, or the log hazard ratio for one SD, by study and gene."""

    outcome: Outcome
    effects: pd.DataFrame  # (studies, genes), with NaN where a study has no estimate
    variances: pd.DataFrame
    notes: list[str]

    @classmethod
    def of(cls, collection: Collection) -> Self:
        outcome, found, notes = collection.outcome, {}, []
        if isinstance(outcome, SeveralClasses):
            raise UserError(
                "A gene's effect is for two classes or survival. Choose two, as with "
                f"data.case={outcome.classes[0]} data.control=rest."
            )
        if collection.clinical_columns:
            notes.append("The effects are neither adjusted for covariates nor split by subgroups.")
        if collection.test_only:
            notes.append("Test-only studies count here like the others.")
        for name in sorted(collection.names):
            is_listed = collection.preparation[name].has_listed_genes
            study = collection[name] if is_listed else collection.whole(name)
            if len(rows := study.first_samples(outcome.strata(study.y))) < len(study):
                study = study.subset(rows)
                notes.append(f"In {name}, a patient's repeated samples count as their first one.")
            if outcome.training_size(study.y) < _LEAST:
                notes.append(f"{name} is left out: {outcome.shortfall(study.y, _LEAST)}.")
            else:
                found[name] = _effects_in(study, outcome)
        effects, variances = (
            pd.DataFrame({name: each[part] for name, each in found.items()}).sort_index().T
            for part in (0, 1)
        )
        if not (is_shared := effects.count() >= _LEAST).any():
            need = f"A meta-analysis needs two studies, and has {a_few(found) or 'none'}."
            raise UserError(" ".join([need, *notes]))
        return cls(outcome, effects.loc[:, is_shared], variances.loc[:, is_shared], notes)

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows of genes.csv, the smallest p first."""
        effects, variances = self.effects.to_numpy(), self.variances.to_numpy()
        pooled = paule_mandel(effects, variances)
        _, low, high = around(pooled.effect, pooled.se)
        fdr = false_discovery_control(pooled.pvalues)
        without = np.array([self._fdr_without(row, pooled.effect) for row in range(len(effects))])
        without[np.isnan(effects)] = 0
        table = pd.DataFrame(
            {
                "gene": self.effects.columns,
                "n_studies": self.effects.count().to_numpy(),
                "effect": pooled.effect,
                "low": low,
                "high": high,
                "p": pooled.pvalues,
                "fdr": fdr,
                "tau2": pooled.tau2,
                "i2": i_squared(pooled.tau2, variances),
                "survives": (fdr < FDR) & (without.max(axis=0) < FDR),
                "worst_fdr": without.max(axis=0),
                "worst_without": self.effects.index[without.argmax(axis=0)],
            }
        )
        # The order of z is that of p, and goes on where p has run out of digits.
        return table.iloc[np.argsort(-np.abs(pooled.z), kind="stable")].reset_index(drop=True)

    def _fdr_without(self, row: int, effect: Array) -> Array:
        """Of the whole analysis without one study. It is 1 where the direction then turns."""
        rest = (np.delete(each.to_numpy(), row, axis=0) for each in (self.effects, self.variances))
        pooled = paule_mandel(*rest)
        return np.where(pooled.effect * effect > 0, false_discovery_control(pooled.pvalues), 1)

    def by_study(self) -> pd.DataFrame:
        """A row for each gene and each study that has an estimate of it."""
        parts = {"effect": self.effects, "se": np.sqrt(self.variances)}
        rows = pd.DataFrame({name: each.unstack() for name, each in parts.items()}).dropna()
        return rows.reset_index(names=["gene", "study"])

    def rows(self, gene: str) -> pd.DataFrame:
        """One gene in each study and over them, as a forest plot lists them."""
        pooled = self.table[self.table["gene"] == gene].iloc[0]
        effects, variances = self.effects[gene], self.variances[gene]
        weights = 1 / (variances + pooled["tau2"])
        rows = [
            Row(
                "study",
                name,
                *around(effects[name], error),
                1,
                error,
                weights[name] / weights.sum(),
            )
            for name, error in np.sqrt(variances).items()
        ]
        numbers = pooled[["effect", "low", "high", "n_studies"]]
        rows.append(Row("studies", "", *numbers)._replace(tau2=pooled["tau2"], i2=pooled["i2"]))
        return pd.DataFrame(rows)


def _effects_in(study: Study, outcome: Outcome) -> list[pd.Series]:
    """And their variances. A gene that is constant, or has too many gaps to train on, has none."""
    X = fill_training_gaps(study.X)
    is_measured = usable_genes(study.X) & (np.ptp(X, axis=0) > 0)
    X, genes = X if is_measured.all() else X[:, is_measured], pd.Index(study.genes)[is_measured]
    if isinstance(outcome, Survival):
        found = univariate_cox(X, study.y["event"], study.y["time"])
    else:
        found = hedges_g(X, study.y == 1) if len(genes) else (np.empty(0), np.empty(0))
    return [pd.Series(each, genes) for each in found]
