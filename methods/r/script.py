"""A classifier that is written in R."""

from collections.abc import Mapping
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from ..base import Array, BinaryClassifier, TakesStudies, checked_input
from ..folds import each_samples_patient
from .session import RError, call_r, find_r

_GIVEN_TO_FIT = {"X", "y", "study", "patient"}


class RScript(TakesStudies, BinaryClassifier):
    """A classifier of two classes whose fitting and scoring are two functions in an R script.

    The script defines `fit(X, y, study)`, which returns any model that `saveRDS` could keep, and
    `score(model, X)`, which returns a number for each sample. Above zero is the case. In R, `X` is
    a matrix of samples × named genes, `y` is 1 for a case and 0 for a control, and `study` is a
    character vector. A `fit` with an argument `patient` also gets a number for each patient. An
    optional `chosen_genes(model)` returns the names of the genes that the model uses.

    R starts once for each script and process. Its errors and warnings become Python's.

    Parameters
    ----------
    script : str or Path
        A relative path starts at the working directory.
    settings : dict, optional
        Further arguments of the script's `fit`, by name: numbers, texts, or lists of them.
    random_state : int, RandomState or None
        Given to `set.seed` before each call.

    Attributes
    ----------
    model_ : bytes
        What `fit` returned, as R's `serialize` writes it.
    chosen_genes_ : list of str, or None
    """

    needs_gene_names = True

    def __init__(
        self,
        script: str | Path,
        settings: Mapping[str, Any] | None = None,
        random_state: Any = None,
    ) -> None:
        self.script = script
        self.settings = settings
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        study: ArrayLike | None = None,
        patient: ArrayLike | None = None,
    ) -> Self:
        """Call the script's `fit` on X of shape (samples, genes).

        A DataFrame's columns name the genes; otherwise they are x0, x1, ... With no `study`, every
        sample's is "merged".
        """
        self.check_settings()
        X, is_case = self._training_data(X, y)
        # The model is always scored by the code that made it, even after an edit.
        self.code_ = self._path.read_text("utf-8-sig", errors="replace")
        seed = self.random_state
        self.seed_ = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
        patient = each_samples_patient(patient, len(X))
        fitted = self._call(
            "fit",
            X,
            y=is_case.astype(int),
            study=np.full(len(X), "merged") if study is None else np.asarray(study, str),
            patient=np.unique(patient, return_inverse=True)[1] + 1,
            settings=self.settings or {},
        )
        self.model_, self.chosen_genes_ = fitted["model"], fitted["genes"]
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """The script's `score` for each sample. Above zero is `classes_[1]`."""
        X = checked_input(self, X)
        scores: Array = self._call("score", X, model=self.model_)
        if len(scores) != len(X) or not np.isfinite(scores).all():
            raise RError(
                f"{self.script}: score() must return a finite number for each of {len(X)} samples. "
                f"It returned {len(scores)}, of which {np.isfinite(scores).sum()} are finite."
            )
        return scores

    def describe(self, genes: Array) -> dict[str, Any]:
        chosen = self.chosen_genes_
        return {} if chosen is None else {"genes": list(dict.fromkeys(chosen))}

    def check_settings(self) -> None:
        find_r()
        if not self._path.is_file():
            raise ValueError(f"There is no R script {self._path.absolute()}.")
        if not isinstance(self.settings, Mapping | None):
            raise ValueError("settings gives arguments of the script's fit by name, as in {k: 5}.")
        for name in _GIVEN_TO_FIT.intersection(self.settings or ()):
            raise ValueError(f"A setting of an R script cannot be called {name}.")

    @property
    def _path(self) -> Path:
        return Path(str(self.script)).expanduser()

    def _call(self, action: str, X: Array, **arguments: Any) -> Any:
        genes = getattr(self, "feature_names_in_", [f"x{column}" for column in range(X.shape[1])])
        arguments |= {"X": X, "genes": np.asarray(genes, str), "seed": int(self.seed_) % 2**31}
        return call_r(str(self.script), self.code_, action, **arguments)
