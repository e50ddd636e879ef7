"""What one of Hydra's jobs returns, to a sweeper and to callbacks."""

from collections.abc import Collection, Sequence
from statistics import fmean
from typing import NamedTuple, Self

from ...harness.core.metric import Metric
from ...harness.errors import UserError
from ...harness.results.comparison import Comparison, split_evaluators
from ...harness.running.store import Store
from .jobs import Part


class Objective(NamedTuple):
    """The ranking metric of the best of some methods, averaged over a suite's collections."""

    name: str
    metric: Metric
    parts: list[Part]
    methods: set[str]

    @classmethod
    def of(cls, parts: Sequence[Part], swept: Collection[str]) -> Self:
        """It is of the methods whose keys are `swept`, if any are, for a fixed rival would hide
        their changes. Only the first kind of outcome that they serve counts."""
        roles = {name: each.role for part in parts for name, each in part.job.methods.items()}
        tuned = {name for name in roles if any(key.startswith(f"method.{name}.") for key in swept)}
        methods = tuned or {name for name in roles if roles[name] == "trained"} or {*roles}
        first, *others = (p for p in parts if methods & {*p.job.methods} and not p.job.permuted)
        outcome = first.job.data.outcome
        alike = [part for part in others if part.job.data.outcome.kind == outcome.kind]
        name, metric = next(iter(split_evaluators(first.evaluators, outcome)[0].items()))
        return cls(name, metric, [first, *alike], methods)

    def value(self, store: Store) -> float:
        return fmean(self._best(part, store) for part in self.parts)

    def _best(self, part: Part, store: Store) -> float:
        ranking = Comparison([(store, part.job.record())], {self.name: self.metric}).ranking
        values = ranking.loc[ranking["complete"] & ranking["method"].isin(self.methods), self.name]
        if values.empty:
            raise UserError(f"it has no complete result in {part.job.data.name}.")
        return float(values.iloc[0])
