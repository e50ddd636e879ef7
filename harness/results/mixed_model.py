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
from ..stats.intervals import around, t_quantile


def family_differences(
    results: pd.DataFrame, family: str, baseline: str, metric: str
) -> pd.DataFrame:
    """`family` minus `baseline` on the same training and test study.

    Each is a method's name, or else the prefix of a family. Families are paired by the rest of
    their names, the `classifier`. One method is paired with each member of a family.
    """
    keys = ["scenario", "replicate", "train", "test", "classifier"]
    sides = [_members(results, name) for name in (family, baseline)]
    for single, others in (sides, sides[::-1]):
        if set(single["classifier"]) == {""} and set(others["classifier"]) - {""}:
            others = others[~others["method"].isin(single["method"])]
            each = single.drop(columns="classifier").merge(
                others["classifier"].drop_duplicates(), how="cross"
            )
            sides = [each, others] if single is sides[0] else [others, each]
            break
    if not set(map(tuple, sides[0][keys].to_numpy())) & set(map(tuple, sides[1][keys].to_numpy())):
        # Families that train on different studies, like mega_ and single_, pair by test study.
        sides = [side.assign(train="") for side in sides]
    own, other = (side.groupby(keys, sort=False)[metric].mean() for side in sides)
    return own.sub(other).dropna().rename("difference").reset_index()


def _is_method(results: pd.DataFrame, name: str) -> pd.Series:
    """A method's label is its name, followed by any settings that were swept."""
    return (results["method"] == name) | results["method"].str.startswith(f"{name} ")


def _members(results: pd.DataFrame, name: str) -> pd.DataFrame:
    is_method = _is_method(results, name)
    rows = results[is_method if is_method.any() else results["method"].str.startswith(name)]
    return rows.assign(classifier=rows["method"].str.removeprefix(name).str.strip())


@dataclass(frozen=True)
class MixedModel:
    """Regress logit((1 + d) / 2) on each swept parameter in turn, by REML.

    d is the mean difference in `metric` between `family` and `baseline`. Each is one method, or
    the prefix of a family of them. There are random intercepts for the classifier, the scenario,
    and `nested` within the scenario, as far as the sweep can tell them from the residual.
    `determinants` defaults to every other parameter that the sweep varies. If some d is not
    between −1 and 1, as for a count of genes, d itself is regressed.

    The slope is tested by t with two degrees of freedom fewer than there are scenarios, since
    Wald's z rejects too often. So it needs three scenarios.
    """

    family: str = "ma_"
    baseline: str = "limma_"
    metric: str = "accuracy"
    nested: str | None = "n_studies"
    determinants: Sequence[str] | None = None

    @property
    def title(self) -> str:
        names = (self.family, self.baseline)
        return " minus ".join(name + "*" * name.endswith("_") for name in names)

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
        means = found.groupby(["classifier", "scenario", "level"])["difference"].mean()
        is_bounded = bool((means.abs() < 1).all())
        for determinant in design if self.determinants is None else self.determinants:
            x = pd.to_numeric(cells.get(determinant, np.nan), errors="coerce")
            keys = ["classifier", "scenario", "level", "x"]
            data = found.assign(x=x).groupby(keys, as_index=False)["difference"].mean()
            if problem := self._obstacle(data):
                statements.append(f"No model for {determinant}: {problem}.")
            elif fit := fit_mixed_model(data, is_bounded):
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
            f"Mixed models of {'logit((1 + d)/2)' if is_bounded else 'd'}, d being the "
            f"{self.metric} of {self.title}, on one determinant at a time. REML; t with "
            "scenarios − 2 degrees of freedom; low and high bound the slope at 95%."
        )
        return Finding(estimates.dropna(axis=1, how="all"), caption, statements, kind="mixed-model")

    def _obstacle(self, data: pd.DataFrame) -> str | None:
        levels = data.nunique()
        if levels["x"] < 2:
            return f"it needs {self.family} and {self.baseline} results at 2 numeric levels"
        if levels["scenario"] < 3:
            return f"it needs at least 3 scenarios, and there are {levels['scenario']}"
        if levels["difference"] < 2:
            return "every difference is the same"
        return None


def fit_mixed_model(data: pd.DataFrame, use_logit: bool = True) -> dict[str, float] | None:
    """Fit columns difference, x, classifier, scenario and level. None if it does not converge."""
    centre, scale = data["x"].mean(), data["x"].std()
    frame = data.assign(
        y=logit((1 + data["difference"]) / 2) if use_logit else data["difference"],
        x=(data["x"] - centre) / scale,
        level=data.groupby(["scenario", "level"]).ngroup(),
    )
    terms = ["classifier", "scenario", *(["level"] if data["level"].nunique() > 1 else [])]
    # A term with one level is the intercept, and one with a level for each row is the residual.
    terms = [term for term in terms if 1 < frame[term].nunique() < len(frame)]
    variances = _variances(frame, terms)
    if variances is None:
        return None
    # As in lme4, the estimate is that of generalised least squares at the fitted variances.
    design, covariance = np.vander(frame["x"], 2), variances["residual"] * np.eye(len(frame))
    for term in terms:
        covariance += variances[term] * np.equal.outer(*[pd.factorize(frame[term])[0]] * 2)
    weighted = np.linalg.solve(covariance, design).T
    errors = np.linalg.inv(weighted @ design)
    slope, intercept = errors @ weighted @ frame["y"].to_numpy()
    # Wald's z would reject too often: the slope rests on the scenarios, not on the rows.
    slope, se, df = slope / scale, np.sqrt(errors[0, 0]) / scale, data["scenario"].nunique() - 2
    _, low, high = around(slope, se, t_quantile(df))
    return {
        "intercept": intercept - slope * centre,
        "slope": slope,
        "se": se,
        "low": low,
        "high": high,
        "df": df,
        "p": 2 * stats.t.sf(abs(slope) / se, df),
        **{
            f"sd_{term}": np.sqrt(variances.get(term, np.nan))
            for term in ("classifier", "scenario", "level", "residual")
        },
    }


def _variances(frame: pd.DataFrame, terms: Sequence[str]) -> dict[str, float] | None:
    """Those of the random intercepts and of the residual, by REML."""
    from statsmodels.regression.mixed_linear_model import MixedLM

    if not terms:
        residuals = frame["y"] - np.polyval(np.polyfit(frame["x"], frame["y"], 1), frame["x"])
        variance = (residuals**2).sum() / (len(frame) - 2)
        return {"residual": variance} if variance > 0 else None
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
    return dict(zip(model.exog_vc.names, fit.vcomp, strict=True)) | {"residual": fit.scale}
