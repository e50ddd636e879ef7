"""How a signature's method does on samples that it was not trained on."""

from collections.abc import Sequence

from ..core.study import Study
from ..method import Method
from ..metrics import Predictions
from ..training import MIN_CLASS_FOR_FOLDS, cross_validate, train_all


def held_out_predictions(
    method: Method, training: Sequence[Study], tests: Sequence[Study], seed: int
) -> dict[str, Predictions]:
    """Call each test study by a model that lacks it. A lone training study is cross-validated."""
    others = {test: [study for study in training if study is not test] for test in tests}
    wanted = {test: (method.seeded(seed), used) for test, used in others.items() if used}
    models = dict(zip(wanted, train_all([*wanted.values()]) if wanted else [], strict=True))
    tested = {}
    for test in tests:
        if test in models:
            tested[test.name] = Predictions(test.y, *models[test].predict(test.X))
        elif test.smaller_class >= MIN_CLASS_FOR_FOLDS:
            tested[test.name] = Predictions(test.y, *cross_validate(method, test, 5, seed))
    return tested
