"""The codes that qPCR instruments write in place of a well's Ct."""

import numpy as np

from ...methods.base import Array

# A well that never amplified. It is a NaN with bits of its own, so that it is a gap like any other
# until the values are known to be cycles.
_UNDETECTED_BITS = 0x7FF8_0000_0000_00C7
UNDETECTED = np.uint64(_UNDETECTED_BITS).view(np.float64)
_LAST_CYCLE = 40


def is_undetected(values: Array) -> Array:
    return np.asarray(np.asarray(values, np.float64).view(np.uint64) == _UNDETECTED_BITS)


def with_undetected_last(cycles: Array) -> Array:
    """Put such wells after all the others of their sample, which is a row. A blank row stays so."""
    latest = np.fmax.reduce(without_failed_wells(cycles), axis=1, keepdims=True)
    return np.where(is_undetected(cycles), np.maximum(latest + 1, _LAST_CYCLE), cycles)


def is_failure_code(cycles: Array) -> Array:
    """Such as 0 and 999."""
    return np.asarray((cycles == 0) | (cycles >= 99))


def without_failed_wells(cycles: Array) -> Array:
    """Make gaps of the codes, except in ΔCt, where 0 is a value like any other."""
    is_code = is_failure_code(cycles)
    given = cycles[~np.isnan(cycles) & ~is_code]
    return np.where(is_code, np.nan, cycles) if given.size and np.median(given) > 15 else cycles
