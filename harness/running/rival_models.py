"""The fitted forms of `clinical`, `NAME+clinical` and a published signature."""

from dataclasses import dataclass

import numpy as np

from ...methods.base import Array
from ..core.calibration import Calibration
from ..core.clinical_rule import ClinicalRule
from ..core.method import Locked
from ..core.predictions import Outputs
from ..core.study import Study
from .model import Model


@dataclass(kw_only=True)
class ClinicalModel(Model):
    rule: ClinicalRule
    of_genes: Model | None  # whose score is one more covariate

    def predict_study(self, study: Study, align: bool = True) -> Outputs:
        inner, of_genes = self.of_genes, None
        if inner is not None:
            of_genes = inner.margins(inner.predict_study(study, align).scores)
        scores = self.rule.scores(study.clinical_table(self.method.covariates), of_genes)
        probabilities = None
        if self.outcome.has_probabilities:  # The regression's scores are log-odds already.
            probabilities = (self.calibration or Calibration(slope=1.0)).probabilities(scores)
        return Outputs(self.outcome.calls(scores), scores, probabilities)

    def margins(self, scores: Array) -> Array:
        return scores


@dataclass
class PublishedModel(Model):
    """Its studies are the signature's views of them, and give it no more than a cut-off."""

    def predict_study(self, study: Study, align: bool = True) -> Outputs:
        signature: Locked = self.method.estimator
        outputs, coverage = signature.applied(self.studies, study, self.outcome)
        self.details.setdefault("coverage", {})[study.name] = coverage
        self.details["knows_training"] = signature.knows_training([*self.studies, study])
        return outputs

    def n_genes(self, test: str) -> int:
        return self.choices.coverage[test].used


NO_GENES = np.empty(0, int)
