"""The random-effects regression of Novianti et al., on paired differences over a sweep."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import logit

from ..core.analysis import Finding, factors_of
from .multiplicity import LEVEL

_BOUND = 1 - 1e-6  # differences are kept inside (-1, 1)


def family_differences(
    results: pd.DataFrame, family: str, baseline: str, metric: str
) -> pd.DataFrame:
    """`family`X minus `baseline`X on the same training and test study, for each classifier X."""
    keys, sides = ["scenario", "replicate", "train", "test", "classifier"], []
    for prefix in (family, baseline):
        rows = results[results["method"].str.startswith(prefix)]
        sides.append(rows.assign(classifier=rows["method"].str.removeprefix(prefix)))
    if not set(map(tuple, sides[0][keys].to_numpy())) & set(map(tuple, sides[1][keys].to_numpy())):
        # Families that train on different studies, like mega_ and single_, pair by test study.
        sides = [side.assign(train="") for side in sides]
    own, other = (side.groupby(keys, sort=False)[metric].mean() for side in sides)
    return own.sub(other).dropna().rename("difference").reset_index()


@dataclass(frozen=True)
class MixedModel:
    """Regress logit((1 + d) / 2) on each swept parameter in turn, by REML.

    d is the mean difference in `metric` between two families of methods, named by prefix. There
    are random intercepts for the classifier, the scenario, and `nested` within the scenario.
    `determinants` defaults to every other parameter that the sweep varies.
    """

    family: str = "ma_"
    baseline: str = "limma_"
    metric: str = "accuracy"
    nested: str | None = "n_studies"
    determinants: Sequence[str] | None = None

    @property
    def title(self) -> str:
        return f"{self.family}* minus {self.baseline}*"

    @property
    def metrics(self) -> list[str]:
        return [self.metric]

    def analyse(self, results: pd.DataFrame) -> Finding:
        """A row for each determinant that could be fitted, and a note for each other."""
        found = family_differences(results, self.family, self.baseline, self.metric)
        settings = results.drop_duplicates("scenario").set_index("scenario")[factors_of(results)]
        swept = [key for key in settings if settings[key].map(str).nunique() > 1]
        design = [key for key in swept if key != self.nested]
        cells = settings.loc[found["scenario"]].reset_index(drop=True)
        found["scenario"] = [str(row) for row in cells[design].to_numpy().tolist()]
        found["level"] = cells[self.nested].map(str) if self.nested in swept else ""
        rows, statements = [], []
        for determinant in design if self.determinants is None else self.determinants:
            x = pd.to_numeric(cells.get(determinant, np.nan), errors="coerce")
            keys = ["classifier", "scenario", "level", "x"]
            data = found.assign(x=x).groupby(keys, as_index=False)["difference"].mean()
            if problem := self._obstacle(data):
                statements.append(f"No model for {determinant}: {problem}.")
            elif fit := fit_mixed_model(data):
                rows.append({"determinant": determinant, **fit})
            else:
                statements.append(f"No model for {determinant}: the fit did not converge.")
        for pair in map(list, combinations((str(row["determinant"]) for row in rows), 2)):
            if (cells[pair].nunique() == len(cells[pair].drop_duplicates())).all():
                statements.append(
                    f"{' and '.join(pair)} vary together, so their slopes are one finding."
                )
        if not rows and not statements:
            statements.append("No model: it needs a sweep over at least 3 scenarios.")
        if rows and self.nested is not None and self.nested not in swept:
            statements.append(f"{self.nested} has one level, so it has no variance component.")
        estimates = pd.DataFrame(rows).rename(columns={"sd_level": f"sd_{self.nested}"})
        caption = (
            f"Mixed models of logit((1 + d)/2), d being the gain in {self.metric} of "
            f"{self.family}* over {self.baseline}*, on one determinant at a time. REML; t with "
            "scenarios − 2 degrees of freedom; low and high bound the slope at 95%."
        )
        return Finding(estimates.dropna(axis=1, how="all"), caption, statements, kind="mixed-model")

    def _obstacle(self, data: pd.DataFrame) -> str | None:
        levels = data.nunique()
        if levels["x"] < 2:
            return f"it needs {self.family} and {self.baseline} results at 2 numeric levels"
        if levels["scenario"] < 3:
            return f"it needs at least 3 scenarios, and there are {levels['scenario']}"
        if levels["classifier"] < 2:
            return "it needs at least 2 classifiers in both families"
        if levels["difference"] < 2:
            return "every difference is the same"
        return None


def fit_mixed_model(data: pd.DataFrame) -> dict[str, float] | None:
    """Fit columns difference, x, classifier, scenario and level. None if it does not converge."""
    from statsmodels.regression.mixed_linear_model import MixedLM

    centre, scale = data["x"].mean(), data["x"].std()
    frame = data.assign(
        y=logit((1 + data["difference"].clip(-_BOUND, _BOUND)) / 2),
        x=(data["x"] - centre) / scale,
        level=data.groupby(["scenario", "level"]).ngroup(),
    )
    terms = ["classifier", "scenario", *(["level"] if data["level"].nunique() > 1 else [])]
    components = {term: f"0 + C({term})" for term in terms}
    model = MixedLM.from_formula("y ~ x", frame, vc_formula=components, groups=np.ones(len(frame)))
    # Its boundary warning fires on every fit at this scale, and only Powell's method converges.
    with warnings.catch_warnings(action="ignore"):
        try:
            fit = model.fit(reml=True, method="powell", xtol=1e-6, ftol=1e-10)
        except np.linalg.LinAlgError:
            return None
    if not fit.converged:
        return None
    variances = dict(zip(model.exog_vc.names, fit.vcomp, strict=True))
    # As in lme4, the error is that of generalised least squares at the fitted variances.
    covariance = fit.scale * np.eye(len(frame))
    for term, variance in variances.items():
        covariance += variance * np.equal.outer(*[pd.factorize(frame[term])[0]] * 2)
    se = np.sqrt(np.linalg.inv(model.exog.T @ np.linalg.solve(covariance, model.exog))[1, 1])
    # Wald's z would reject too often: the slope rests on the scenarios, not on the rows.
    slope, se, df = fit.fe_params["x"] / scale, se / scale, data["scenario"].nunique() - 2
    low, high = stats.t.interval(LEVEL, df, slope, se)
    return {
        "intercept": fit.fe_params["Intercept"] - slope * centre,
        "slope": slope,
        "se": se,
        "low": low,
        "high": high,
        "df": df,
        "p": 2 * stats.t.sf(abs(slope) / se, df),
        **{
            f"sd_{t}": np.sqrt(variances.get(t, np.nan))
            for t in ("classifier", "scenario", "level")
        },
        "sd_residual": np.sqrt(fit.scale),
    }
