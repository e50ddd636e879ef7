"""Which studies may be trained on, and which is tested."""

import typing
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ..errors import UserError, a_few

_MOST_SUBSETS = 10


@dataclass(frozen=True)
class Split:
    """One test study, and the studies that a model for it may learn from.

    Parameters
    ----------
    test : str
    train : list of str
    train_alone : list of str, optional
        Those of `train` that a method which trains on one study may take. By default all.
    internal_validation : float
        The share of its study that such a method keeps aside, to measure its accuracy there.
    cv_folds : int
        Above zero, a `single` method is also cross-validated within each study that it takes.
    """

    test: str
    train: tuple[str, ...]
    train_alone: tuple[str, ...] = ()
    internal_validation: float = 0.0
    cv_folds: int = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "train", tuple(sorted(set(self.train))))
        object.__setattr__(self, "train_alone", tuple(self.train_alone))
        if self.test in self.train or not set(self.train_alone) <= set(self.train):
            raise UserError(
                f"The split that tests {self.test!r} must train on other studies, and its "
                "`train_alone` must be among them."
            )
        share, folds = self.internal_validation, self.cv_folds
        if not isinstance(share, int | float) or not 0 <= share <= 0.5:
            raise UserError(f"internal_validation is a share from 0 to 0.5, not {share!r}.")
        if not isinstance(folds, int) or folds < 0 or folds == 1:
            raise UserError(f"cv_folds is 0 (none) or a number of folds from 2, not {folds!r}.")


@typing.runtime_checkable
class Protocol(typing.Protocol):
    """A design for validation. Any object with this method is one."""

    def splits(self, names: Sequence[str], rng: np.random.Generator) -> Iterable[Split]:
        """Divide the named studies. A study that is tested several times gets the mean result."""


@dataclass(frozen=True)
class LeaveOneStudyOut:
    """Test on each study in turn, and train on the others.

    Parameters
    ----------
    internal_validation, cv_folds
        As in `Split`.
    n_train : int, optional
        Train on only this many of the others, for a learning curve. They are put in a random ring,
        and each run of `n_train` neighbours is one training set, up to ten sets.

    Examples
    --------
    >>> splits = LeaveOneStudyOut().splits(["A", "B", "C"], np.random.default_rng(0))
    >>> [(split.test, split.train) for split in splits]
    [('A', ('B', 'C')), ('B', ('A', 'C')), ('C', ('A', 'B'))]
    """

    internal_validation: float = 0.0
    cv_folds: int = 0
    n_train: int | None = None

    def splits(self, names: Sequence[str], rng: np.random.Generator) -> list[Split]:
        """A `Split` for each study; with `n_train`, one for each of its training sets."""
        if len(names) < 2:
            raise UserError(
                f"Leaving a study out needs at least two, and there is only {a_few(names)}. "
                "`crossstudy fit` works with one."
            )
        size = len(names) - 1 if self.n_train is None else self.n_train
        if type(size) is not int or not 1 <= size < len(names):
            raise UserError(f"With these studies n_train is 1 to {len(names) - 1}, not {size!r}.")
        splits = []
        for test in names:
            others = [names[at] for at in rng.permutation(len(names)) if names[at] != test]
            for start in range(min(len(others), _MOST_SUBSETS)):
                train = tuple((others * 2)[start : start + size])
                splits.append(Split(test, train, (), self.internal_validation, self.cv_folds))
        return list(dict.fromkeys(splits))


@dataclass(frozen=True)
class FixedRoles:
    """Train on one study (SET2), test on another (SET3), and select genes on the rest (SET1).

    A meta or mega method trains on all but the test study. The other settings are as in `Split`.
    """

    internal_validation: float = 0.0
    cv_folds: int = 0
    train: str = "SET2"
    test: str = "SET3"

    def splits(self, names: Sequence[str], rng: np.random.Generator) -> list[Split]:
        """The one `Split`."""
        train, test = str(self.train), str(self.test)
        if train == test or not {train, test} <= set(names):
            raise UserError(
                f"protocol.train ({train!r}) and protocol.test ({test!r}) must be two of the "
                f"studies {a_few(names, 10)}."
            )
        others = tuple(name for name in names if name != test)
        return [Split(test, others, (train,), self.internal_validation, self.cv_folds)]
