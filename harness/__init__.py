"""Studies, protocols, the fit-and-predict loop, and the statistics on its results."""

from .analysis.mixed_model import MixedModel
from .core.outcome import SeveralClasses, Survival, TwoClasses, survival_labels
from .core.study import Collection, Study
from .errors import UserError
from .inputs.folder import StudyFolder
from .method import Method
from .metrics import Predictions
from .notebook import benchmark
from .protocols import FixedRoles, LeaveOneStudyOut

__all__ = [
    "Collection",
    "FixedRoles",
    "LeaveOneStudyOut",
    "Method",
    "MixedModel",
    "Predictions",
    "SeveralClasses",
    "Study",
    "StudyFolder",
    "Survival",
    "TwoClasses",
    "UserError",
    "benchmark",
    "survival_labels",
]
