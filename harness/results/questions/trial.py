"""One replicate of a scenario, as the questions need it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...core.method import Role
from ...core.metric import Metric
from ...core.predictions import Predictions
from ...metrics import BUILT_IN
from ...stats.evidence import Studies, studies_of
from ..scenarios import Scenario
from ..scoring import TestedModel


@dataclass(frozen=True)
class Trial:
    scenario: Scenario
    replicate: int
    models: dict[str, list[TestedModel]]  # of the methods whose fits all finished, the best first

    @property
    def metric(self) -> str:
        """The AUC or the C index. No cut-off has a part in it, so any score can be judged by it."""
        return self.scenario.outcome.order_metric

    def in_role(self, *roles: Role) -> list[str]:
        return [m for m in self.models if self.scenario.methods[m].record.role in roles]

    @property
    def leader(self) -> str | None:
        """The best of the methods that were trained on genes alone."""
        return next(iter(self.in_role("trained")), None)

    def evidence(
        self,
        methods: Sequence[str],
        metric: Metric | None = None,
        part: Callable[[Predictions], Predictions] = lambda predictions: predictions,
    ) -> Studies:
        """`part` chooses the samples that count."""
        by_test: dict[str, dict[str, list[Predictions]]] = defaultdict(lambda: defaultdict(list))
        for model in (model for method in methods for model in self.models[method]):
            for test, predictions in model.tests.items():
                if len((chosen := part(predictions)).labels):
                    by_test[test][model.method].append(chosen)
        locked = frozenset(self.in_role("published"))
        metric = metric or BUILT_IN[self.metric]
        return studies_of(metric, dict(sorted(by_test.items())), locked=locked)

    def samples(self) -> dict[str, Predictions]:
        """Any one model's predictions in each test study, for what they say of its samples."""
        models = (model for each in self.models.values() for model in each)
        return dict(sorted({t: p for model in models for t, p in model.tests.items()}.items()))
