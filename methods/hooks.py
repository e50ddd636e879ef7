"""What an estimator may optionally tell the harness, and how the harness asks."""

from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags


def predicts_risk(part: Any) -> bool:
    """Whether it is a survival model: one of ours, a plugin that says so, or scikit-survival's."""
    return any(
        getattr(step, "predicts_risk", False) or hasattr(step, "_predict_risk_score")
        for step in _steps(part)
    )


def most_classes(part: Any) -> float:
    """2 if its tags say so, 1,000 for another classifier, and infinity if it is no classifier."""
    limits = [np.inf]
    for step in _steps(part):
        if hasattr(step, "__sklearn_tags__") and (tags := get_tags(step).classifier_tags):
            limits.append(1000 if tags.multi_class else 2)
    return min(limits)


def _steps(part: Any) -> list[Any]:
    if isinstance(part, Pipeline):
        return [inner for _, step in part.steps for inner in _steps(step)]
    return [part]
