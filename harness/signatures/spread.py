"""How far scores moved between the training studies, and so how far a new site's may have."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, NamedTuple, Self

import numpy as np
from msgspec import Meta, Struct
from scipy import special

from ...methods.base import Array
from ..core.calibration import fit_calibration, patient_shares
from ..core.predictions import Predictions


class SiteShift(NamedTuple):
    observed: float  # in the reference samples alone
    shrunk: float
    slope: float  # of the log-odds at that site, allowing for the doubt that is left


class Spread(Struct, frozen=True):
    """In a study, a class's scores lie around the study's shift ± half its separation."""

    n_studies: Annotated[int, Meta(ge=0)]  # that were held out whole
    within_class: Annotated[float, Meta(gt=0)]  # the SD of patients
    shift: Annotated[float, Meta(gt=0)]  # the SD of studies, around zero
    separation: float
    separation_sd: Annotated[float, Meta(ge=0)]
    slope_without_shift: Annotated[float, Meta(gt=0)]

    @classmethod
    def from_held_out(cls, held_out: Sequence[Predictions]) -> Self:
        """From studies of two classes. A lone one was cross-validated, which shows no shift."""
        sizes, means = np.transpose([_by_class(p) for p in held_out], (1, 0, 2))
        residuals = [p.scores - mean[p.labels] for p, mean in zip(held_out, means, strict=True)]
        squares = sum(patient_shares(p) @ r**2 for p, r in zip(held_out, residuals, strict=True))
        shifts, separations = means.mean(axis=1), means[:, 1] - means[:, 0]
        # The votes of a few pairs may not vary within a class at all.
        least = max(np.mean(separations**2) / 100, 1e-12)
        variance = max(squares / max(sizes.sum() - sizes.size, 1), least)
        noise = variance * (1 / sizes).sum(axis=1).mean()
        n_studies = len(held_out) if len(held_out) > 1 else 0

        def between_studies(deviations: Array, sampling: float) -> float:
            # One imagined study lies an SD of patients away, for a few can agree by luck.
            excess = max(np.mean(deviations**2) - sampling, 0)
            return float(np.sqrt((n_studies * excess + variance) / (n_studies + 1)))

        centred = [replace(p, scores=p.scores - s) for p, s in zip(held_out, shifts, strict=True)]
        return cls(
            n_studies,
            float(np.sqrt(variance)),
            between_studies(shifts, noise / 4),
            float(separations.mean()),
            between_studies(separations - separations.mean(), noise),
            fit_calibration(centred).slope,
        )

    def runs_backwards(self, reference: Predictions) -> bool:
        """Whether the cases score under the controls, and significantly less well than is usual."""
        sizes, (controls, cases) = _by_class(reference)
        if not cases < controls:
            return False
        variance = self.within_class**2 * (1 / sizes).sum() + self.separation_sd**2
        return bool(special.ndtr((cases - controls - self.separation) / np.sqrt(variance)) < 0.1)

    def site_shift(self, reference: Predictions) -> SiteShift:
        """The posterior mean of a site's shift, from samples of either class or of both.

        The prior is Student's t, since `shift` rests on few studies. So samples that lie far
        outside the training studies' range are believed.
        """
        sizes, means = _by_class(reference)
        sides = np.array([-0.5, 0.5])[sizes > 0]
        covariance = np.diag(self.within_class**2 / sizes[sizes > 0])
        covariance += self.separation_sd**2 * np.outer(sides, sides)
        weights = np.linalg.inv(covariance).sum(axis=0)
        observed = weights @ (means[sizes > 0] - sides * self.separation) / weights.sum()
        error, df = weights.sum() ** -0.5, self.n_studies + 1
        grid = np.linspace(min(observed, 0) - 6 * error, max(observed, 0) + 6 * error, 4001)
        log_prior = -(df + 1) / 2 * np.log1p((grid / self.shift) ** 2 / df)
        posterior = special.softmax(log_prior - ((grid - observed) / error) ** 2 / 2)
        shrunk = posterior @ grid
        doubt = posterior @ (grid - shrunk) ** 2 / self.within_class**2
        return SiteShift(
            float(observed), float(shrunk), float(self.slope_without_shift / (1 + doubt))
        )


def _by_class(p: Predictions) -> tuple[Array, Array]:
    """The number of patients, and their mean score, among controls and among cases."""
    shares = patient_shares(p)
    sizes = np.bincount(p.labels, shares, 2)
    return sizes, np.bincount(p.labels, shares * p.scores, 2) / np.where(sizes > 0, sizes, np.nan)
