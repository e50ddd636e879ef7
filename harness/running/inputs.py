"""What one method is given of each study, and where it cannot be tested."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from ..core.collection import Collection
from ..core.method import Method
from ..core.study import Study
from ..digests import digest


@dataclass
class Inputs:
    method: Method
    collection: Collection

    def genes_of(self, test: str) -> str:
        """The test study's name, if the models for it must keep to fewer than the common genes."""
        has_fewer = len(self.collection[test].genes) < len(self.collection.genes)
        return test if has_fewer and self.method.learns_from_genes else ""

    def study(self, name: str, genes_of: str = "") -> Study:
        if self.method.role == "published":
            return self._views[name][0]
        return self.collection.over_genes_of(name, genes_of) if genes_of else self.collection[name]

    def whole(self, names: Sequence[str]) -> dict[str, Study]:
        """The studies over all their own genes, if the method is not limited to the common ones."""
        is_free = self.method.role == "published"
        return {name: self.collection.whole(name) for name in names} if is_free else {}

    def digest(self, study: Study) -> str:
        if not self.method.covariates:
            return study.digest
        return digest(study.digest, self._clinical_digests[study.name])

    def obstacle(self, train: Sequence[str], test: str) -> str:
        """Why a model of these studies cannot be judged in that one, or else nothing."""
        if self.method.role == "published":
            return self._views[test][1]
        if not self.method.covariates:
            return ""
        if not self._varying[test]:
            return "no covariate varies in the study"
        is_learnt = any(self._varying[test] & self._varying[name] for name in train)
        return "" if is_learnt else "the training studies lack its covariates"

    @cached_property
    def _views(self) -> dict[str, tuple[Study, str]]:
        collection, view = self.collection, self.method.estimator.view
        return {
            name: view(collection.whole(name), collection.preparation[name], collection.outcome)
            for name in collection.names
        }

    @cached_property
    def _varying(self) -> dict[str, set[str]]:
        columns, studies = self.method.covariates, self.collection.every_study
        counts = {study.name: study.clinical_table(columns).nunique() for study in studies}
        return {name: set(each.index[each > 1]) for name, each in counts.items()}

    @cached_property
    def _clinical_digests(self) -> dict[str, str]:
        columns, studies = self.method.covariates, self.collection.every_study
        return {study.name: digest(study.clinical_values(columns)) for study in studies}
