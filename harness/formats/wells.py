"""The codes that qPCR instruments write in place of a failed well's Ct."""

import numpy as np

from ...methods.base import Array


def is_failure_code(cycles: Array) -> Array:
    """Such as 0 and 999."""
    return np.asarray((cycles == 0) | (cycles >= 99))


def without_failed_wells(cycles: Array) -> Array:
    """Make gaps of the codes, except in ΔCt, where 0 is a value like any other."""
    is_code = is_failure_code(cycles)
    given = cycles[~np.isnan(cycles) & ~is_code]
    return np.where(is_code, np.nan, cycles) if given.size and np.median(given) > 15 else cycles
