"""Transformers that make studies comparable."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import validate_data

from ..base import Array, TakesStudies, checked_input, split_studies
from ..ranking import blocks_of_rows, onto_reference


def normal_quantiles(n_genes: int) -> Array:
    """The normal score of each rank, from the lowest."""
    return np.asarray(ndtri((np.arange(n_genes) + 0.5) / n_genes))


def _standardised(X: Array) -> Array:
    spread = X.std(axis=-1, ddof=min(1, X.shape[-1] - 1), keepdims=True)
    return np.asarray((X - X.mean(axis=-1, keepdims=True)) / np.where(spread > 1e-12, spread, 1))


class ThroughRanks(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Maps each new sample, by itself, onto `reference_`."""

    reference_: Array

    def transform(self, X: ArrayLike) -> Array:
        """Map each sample through its own ranks. No other sample takes part."""
        return onto_reference(checked_input(self, X), self.reference_)

    @property
    def reads_ranks_only(self) -> bool:
        """Whether `reference_` depends only on the number of genes, and `transform` is this one."""
        kind = type(self)
        learns_nothing = kind.fit in (WithinSampleRanks.fit, NormalScores.fit)
        mappings = (kind.transform, kind.fit_transform)
        return learns_nothing and mappings == (ThroughRanks.transform, ThroughRanks.fit_transform)


class WithinSampleRanks(ThroughRanks):
    """Replace each value by its rank in its sample, scaled to lie between 0 and 1.

    Examples
    --------
    >>> WithinSampleRanks().fit_transform([[5, 900, 7, 7]]).tolist()
    [[0.125, 0.875, 0.5, 0.5]]
    """

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Note the number of genes in X, which is (samples, genes). Nothing else is learned."""
        n_genes = validate_data(self, X).shape[1]
        self.reference_ = (np.arange(n_genes) + 0.5) / n_genes
        return self


class NormalScores(ThroughRanks):
    """Replace each value by the normal quantile of its rank in its sample.

    Unlike plain ranks, these keep changes among the highest and the lowest genes visible.

    Examples
    --------
    >>> NormalScores().fit_transform([[5, 900, 7]]).round(2).tolist()
    [[-0.97, 0.97, 0.0]]
    """

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Note the number of genes in X, which is (samples, genes). Nothing else is learned."""
        self.reference_ = normal_quantiles(validate_data(self, X).shape[1])
        return self


class QuantileNormalizer(TakesStudies, ThroughRanks):
    """Give every sample of a study the same distribution of values, with mean 0 and SD 1.

    This is the MetaKTSP paper's normalisation, except for a new sample. That gets the mean of the
    training studies' distributions, so it needs no cohort around it.

    Parameters
    ----------
    copy : bool, default=True
        If false, fitting may overwrite X with the normalised values.
    """

    copy = True  # for a subclass that has other parameters

    def __init__(self, copy: bool = True) -> None:
        self.copy = copy

    def fit(self, X: ArrayLike, y: Any = None, study: ArrayLike | None = None) -> Self:
        """Fit on X of shape (samples, genes). `study` names each sample's study."""
        self.fit_transform(X, study=study)
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None, study: ArrayLike | None = None) -> Array:
        """Fit, and map each training sample onto the distribution of its own study."""
        values = validate_data(self, X, dtype=np.float64, force_writeable=not self.copy)
        normalised, references = np.empty_like(values) if self.copy else values, []
        for rows in split_studies(study, len(values)).values():
            reference = np.asarray(sum(np.sort(values[row]) for row in rows)) / len(rows)
            for block in (rows[part] for part in blocks_of_rows(len(rows), len(reference))):
                normalised[block] = _standardised(onto_reference(values[block], reference))
            references.append(_standardised(reference))
        self.reference_ = np.mean(references, axis=0)
        return np.asarray(normalised)


class CohortQuantileNormalizer(TakesStudies, OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Quantile normalise each study by itself, the test study too, as the MetaKTSP paper does.

    Unlike with `QuantileNormalizer`, a new sample's values depend on the others in its cohort.
    """

    uses_test_cohort = True

    def fit(self, X: ArrayLike, y: Any = None, study: ArrayLike | None = None) -> Self:
        """Note the number of genes. Nothing else carries over to a new cohort."""
        validate_data(self, X)
        return self

    def fit_transform(self, X: ArrayLike, y: Any = None, study: ArrayLike | None = None) -> Array:
        """Normalise each training study by itself."""
        return QuantileNormalizer().fit_transform(validate_data(self, X), study=study)

    def transform(self, X: ArrayLike) -> Array:
        """Normalise all these samples as one study."""
        return QuantileNormalizer().fit_transform(checked_input(self, X))


class RangeAligner(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Stretch each gene in a new cohort until it spans the range that it had in training.

    This is equation 3 of Novianti et al. A gene that is constant in the cohort goes to the middle.

    Examples
    --------
    >>> RangeAligner().fit([[0], [10]]).transform([[1], [2], [5]]).ravel().tolist()
    [0.0, 2.5, 10.0]
    """

    uses_test_cohort = True

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Learn each gene's range from X of shape (samples, genes)."""
        values = validate_data(self, X, dtype=np.float64)
        self.low_, self.width_ = values.min(axis=0), np.ptp(values, axis=0)
        return self

    def transform(self, X: ArrayLike) -> Array:
        """Stretch all these samples as one cohort."""
        X = checked_input(self, X)
        width = np.ptp(X, axis=0)
        share = np.divide(X - X.min(axis=0), width, out=np.full(X.shape, 0.5), where=width > 0)
        return np.asarray(self.low_ + self.width_ * share)
