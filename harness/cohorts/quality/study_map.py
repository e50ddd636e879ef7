"""How alike the studies are: where their samples lie, and whether their genes' effects agree."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA

from ....methods.base import Array
from ...core.collection import Collection
from ...core.records import Similarity
from ...stats.effects import effects, outcome_columns

_MOST_SAMPLES = 60  # of a study, so that a large one does not decide the axes


def similarity(collection: Collection, ranks: Sequence[Array]) -> Similarity | None:
    """`ranks` has each study's within-sample ranks of the same genes. None if nothing varies."""
    rows = [np.linspace(0, len(r) - 1, min(len(r), _MOST_SAMPLES)).astype(int) for r in ranks]
    profiles = np.vstack([each[chosen] for each, chosen in zip(ranks, rows, strict=True)])
    if min(profiles.shape) < 3 or not np.ptp(profiles, axis=0).any():
        return None
    axes = PCA(2, svd_solver="randomized", random_state=0)
    places = axes.fit_transform(profiles) / np.sqrt(axes.explained_variance_[0])
    by_study = np.split(places.round(2), np.cumsum([len(chosen) for chosen in rows])[:-1])
    n_classes = len(collection.outcome.call_names)
    by_gene = [
        effects(r, outcome_columns(s.y, n_classes)).ravel()
        for s, r in zip(collection.studies, ranks, strict=True)
    ]
    agreement = pd.DataFrame(np.transpose(by_gene)).corr().round(3).to_numpy()
    return Similarity(
        places=[[(x, y) for x, y in each.tolist()] for each in by_study],
        shares=tuple(axes.explained_variance_ratio_.round(3).tolist()),
        agreement=[[None if np.isnan(r) else r for r in row] for row in agreement.tolist()],
    )
