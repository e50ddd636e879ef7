"""Studies, protocols, the fit-and-predict loop, and the statistics on its results."""

from typing import TYPE_CHECKING, Any

from . import metrics
from .cohorts.folder import StudyFolder
from .cohorts.suite import Suite
from .core.analysis import Finding
from .core.collection import Collection
from .core.labels import survival_labels
from .core.method import Method
from .core.metric import Metric, metric
from .core.outcome import SeveralClasses, Survival, TwoClasses
from .core.predictions import Predictions
from .core.protocol import FixedRoles, LeaveOneStudyOut, Split
from .core.study import Study
from .errors import UserError
from .results.mixed_model import MixedModel

if TYPE_CHECKING:
    from .. import benchmark
else:

    def __getattr__(name: str) -> Any:
        """`crossstudy.benchmark` is built on this package, and so must load late."""
        if name != "benchmark":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from .. import benchmark

        return benchmark


__all__ = [
    "Collection",
    "Finding",
    "FixedRoles",
    "LeaveOneStudyOut",
    "Method",
    "Metric",
    "MixedModel",
    "Predictions",
    "SeveralClasses",
    "Split",
    "Study",
    "StudyFolder",
    "Suite",
    "Survival",
    "TwoClasses",
    "UserError",
    "benchmark",
    "metric",
    "metrics",
    "survival_labels",
]
