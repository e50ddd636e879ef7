"""How a signature's method does on samples that it was not trained on."""

from collections.abc import Sequence

from ..core.method import Method
from ..core.predictions import Predictions
from ..core.study import Collection, Study
from ..running.training import can_cross_validate, cross_validate, train_all


def held_out_predictions(
    method: Method, training: Sequence[Study], collection: Collection, seed: int
) -> dict[str, Predictions]:
    """Call each study by a model that lacks it. A lone training study is cross-validated."""
    outcome, tests = collection.outcome, collection.studies
    others = {test: [study for study in training if study is not test] for test in tests}
    wanted = {test: (method.seeded(seed), used) for test, used in others.items() if used}
    models = dict(zip(wanted, train_all([*wanted.values()], outcome), strict=True))
    tested = {}
    for test in tests:
        if test in models:
            outputs = models[test].predict(test.X)
        elif can_cross_validate(test, outcome):
            outputs = cross_validate(method, test, outcome, 5, seed)
        else:
            continue
        tested[test.name] = Predictions(test.y, *outputs, patients=test.patients)
    return tested
