"""What one of Hydra's jobs returns, to a sweeper and to callbacks."""

from collections.abc import Collection, Sequence
from statistics import fmean

from ...harness.core.metric import Metric
from ...harness.results.comparison import Comparison, split_evaluators
from ...harness.running.store import Store
from .jobs import Part


def ranking_metric(part: Part) -> tuple[str, Metric]:
    return next(iter(split_evaluators(part.evaluators, part.job.data.outcome)[0].items()))


def value_of(parts: Sequence[Part], store: Store, swept: Collection[str]) -> float | None:
    """The mean of the ranking metric, or None if it lacks a fit. `swept` are the sweep's keys.

    A suite gives the mean over its collections of the first one's kind of outcome.
    """
    kind = parts[0].job.data.outcome.kind
    scored = (p for p in parts if p.job.data.outcome.kind == kind and not p.job.permuted)
    values = [_best_value(part, store, swept) for part in scored]
    known = [value for value in values if value is not None]
    return fmean(known) if known and known == values else None


def _best_value(part: Part, store: Store, swept: Collection[str]) -> float | None:
    """Among the methods whose settings are swept, for a fixed rival would hide their changes."""
    (name, metric), methods = ranking_metric(part), part.job.methods
    tuned = [m for m in methods if any(key.startswith(f"method.{m}.") for key in swept)]
    wanted = tuned or [m for m, method in methods.items() if method.role == "trained"] or methods
    ranking = Comparison([(store, part.job.record())], {name: metric}).ranking
    values = ranking.loc[ranking["complete"] & ranking["method"].isin(wanted), name]
    return float(values.iloc[0]) if len(values) else None
