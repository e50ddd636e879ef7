"""Whether values are logs, counts or other unlogged values. No odd column or cell decides it."""

import numpy as np

from ...methods.base import Array
from ..core.study import Look

LARGEST_LOG = 100.5  # percentages reach 100, and a little more once rounded
_LEAST_INTENSITY = 10_000  # Counts of reads always include small ones.
_CYCLES, _TYPICAL_CYCLES = (10, 45), (18, 40)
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


def large_among_logs(values: Array) -> Array | None:
    """The cells that are too large for logs, if the rest are logs all the same."""
    is_large = values > LARGEST_LOG
    n_samples, n_genes = (int(is_large.any(axis=axis).sum()) for axis in (1, 0))
    if n_samples == n_genes == 1 and values.size > 20:
        return is_large
    are_few = 4 * n_genes < min(values.shape[1], 8 + values.shape[1] / 25)
    are_few = are_few or 4 * n_samples < len(values)
    if not are_few:
        return None
    # Whole samples may be unlogged, and then even their small values say nothing.
    rest = values if 4 * n_samples >= len(values) else values[~is_large.any(axis=1)]
    some = some_values(rest)
    return is_large if look_logged(some[some <= LARGEST_LOG]) else None


def guess_scale(values: Array) -> str:
    """Of a table with samples in rows."""
    if not np.fmax.reduce(values, axis=None) > LARGEST_LOG or large_among_logs(values) is not None:
        return "log"
    if np.fmin.reduce(values, axis=None) < 0:
        return "linear"
    some = some_values(values)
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
    share_negative = np.mean(some < 0) if some.size else 0
    if share_negative >= 0.2:
        return "signed"
    if scale != "log" or not some.size or 0 <= some.min() <= some.max() <= 1:
        return "abundances"
    is_among_cycles = np.mean((_CYCLES[0] <= some) & (some <= _CYCLES[1])) > 0.75
    if is_among_cycles and _TYPICAL_CYCLES[0] <= np.median(some) <= _TYPICAL_CYCLES[1]:
        return "cycles"
    # Undetected genes share the lowest value. So does ΔCt's reference gene, but it is only one.
    at_floor = values[:_SAMPLES] == np.fmin.reduce(values[:_SAMPLES], axis=None)
    return "abundances" if at_floor.mean() > 0.1 and at_floor.any(axis=0).sum() > 3 else "logs"
