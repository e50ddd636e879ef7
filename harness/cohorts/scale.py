"""What kind of values a table holds. No odd column or cell decides it."""

import numpy as np

from ...methods.base import Array
from ...methods.missing import fill_training_gaps
from ..core.collection import Look
from ..formats.wells import is_failure_code

LARGEST_LOG = 100.5  # percentages reach 100, and a little more once rounded
_LEAST_INTENSITY = 10_000  # Counts of reads always include small ones.
_CYCLES, _TYPICAL_CYCLES = (10, 50), (18, 40)
_SAMPLES = 50  # whose values are looked at


def some_values(values: Array) -> Array:
    """Those of a few samples from all over a table, without the gaps."""
    some = values[:: max(1, len(values) // _SAMPLES)]
    return np.asarray(some[~np.isnan(some)])


def look_logged(values: Array) -> bool:
    """Logs are small and spread evenly, where unlogged values have a long upper tail."""
    if values.size == 0 or np.mean(values % 1 == 0) > 0.9:
        return False
    low, middle, high = np.quantile(values, [0.25, 0.75, 0.999])
    return bool(high < 50 and high - middle <= 8 * (middle - low))


def _are_logs_but_for_a_few(values: Array) -> bool:
    """Whether the values that are too large for logs are those of a few genes or samples."""
    is_large = values > LARGEST_LOG
    odd_samples, odd_genes = is_large.any(axis=1), is_large.any(axis=0)
    if odd_genes.sum() <= min(odd_genes.size / 4, 5 + odd_genes.size / 100):
        rest = some_values(values[:_SAMPLES, ~odd_genes])
    elif 4 * odd_samples.sum() < len(values):
        rest = some_values(values[np.flatnonzero(~odd_samples)[:_SAMPLES]])
    else:
        return False
    is_one_cell = is_large.sum() == 1 and rest.size > 20 and np.mean(rest % 1 == 0) < 0.9
    return bool(is_one_cell or look_logged(rest))


def guess_scale(values: Array) -> str:
    """Of a table with samples in rows."""
    if not np.fmax.reduce(values, axis=None) > LARGEST_LOG or _are_logs_but_for_a_few(values):
        return "log"
    if np.fmin.reduce(values, axis=None) < 0:
        return "linear"
    some = some_values(values)
    if len(np.unique(some[some > LARGEST_LOG])) == 1 and _are_cycles(some):
        return "log"
    some = some[some > some.min()] if some.size else some  # the lowest may be a floor
    if some.size and np.quantile(some, 0.02) >= _LEAST_INTENSITY:
        return "linear"
    # Salmon's and RSEM's estimated counts are fractional only where reads fit several genes, so a
    # tenth or more are whole. Rounded values of any kind are sometimes whole too, but they end in
    # .5 just as often. So an excess of whole numbers over halves marks counts.
    some = some[some < 100] if (some < 100).sum() > 100 else some  # Large ones are often rounded.
    n_whole, n_halves = (np.count_nonzero(some % 1 == fraction) for fraction in (0, 0.5))
    are_counts = 2 * n_whole >= some.size or n_whole > 3 * n_halves + some.size / 20 + 5
    return "counts" if are_counts else "linear"


def look_of(values: Array, scale: str) -> Look:
    """What a file's own values say of their direction. qPCR's run the other way: more is lower."""
    some = some_values(values)
    if not some.size:
        return "logs"
    if np.mean(some < 0) >= 0.2 or is_centred(values[:_SAMPLES, :: 1 + values.shape[1] // 5000]):
        return "signed"
    if scale != "log" or 0 <= some.min() <= some.max() <= 1:
        return "abundances"
    if _are_cycles(some):
        return "cycles"
    # Undetected genes share the lowest value. So does ΔCt's reference gene, but it is only one.
    at_floor = values[:_SAMPLES] == np.fmin.reduce(values[:_SAMPLES], axis=None)
    return "abundances" if at_floor.mean() > 0.1 and at_floor.any(axis=0).sum() > 3 else "logs"


def is_centred(X: Array) -> bool:
    """Abundances differ far more between genes than between samples, and are not around zero."""
    if len(X) < 3:
        return False
    X = fill_training_gaps(X[:200])
    share_negative, variance = (X < 0).mean(), X.var(axis=0).mean()
    # Sparse values that were centred are mostly on one side of zero.
    has_no_mean = share_negative > 0.02 and X.mean() ** 2 < variance / 100
    is_around_zero = 0.25 < share_negative < 0.75 or has_no_mean
    return bool(is_around_zero and X.mean(axis=0).var() < 2 * variance)


def _are_cycles(some: Array) -> bool:
    """Whether they lie where Ct values do, but for codes of failed wells such as 0 and 999."""
    is_code = is_failure_code(some)
    cycles = some[~is_code]
    if len(np.unique(some[is_code])) > 2 or is_code.mean() > 0.6:
        return False
    if is_code.mean() > 0.25 and np.mean(cycles % 1 == 0) > 0.9:  # They are counts.
        return False
    is_typical = _TYPICAL_CYCLES[0] <= np.median(cycles) <= _TYPICAL_CYCLES[1]
    return bool(
        is_typical and np.mean(cycles < _CYCLES[0]) < 0.2 and np.mean(cycles > _CYCLES[1]) < 0.02
    )
