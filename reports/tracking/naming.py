"""The names and colours that tell an experiment's runs apart."""

import colorsys
import itertools
from collections.abc import Iterator, Mapping

from ..charts.styles import COLOURS

_GOLDEN_TURN = 0.381966  # of the circle of hues, which never brings two close together


def names_beside(
    name: str, parameters: Mapping[str, str], theirs: Mapping[str, str]
) -> Iterator[str]:
    """Names for a run, best first. If its own is taken, the next says what sets it apart."""
    yield name
    different = [f"{k}={v[:30]}" for k, v in parameters.items() if theirs.get(k, v) != v]
    name = " · ".join([name, *different[:2]])[:240]
    yield name
    yield from (f"{name} ({number})" for number in itertools.count(2))


def colour_for(method: str, preferred: str, taken: dict[str, str]) -> str:
    """`taken` has each method's so far. The one from its report is kept where it is free."""
    hues = (colorsys.hsv_to_rgb(n * _GOLDEN_TURN % 1, 0.6, 0.75) for n in itertools.count())
    further = ("#" + bytes(round(255 * part) for part in rgb).hex() for rgb in hues)
    if method not in taken:
        candidates = itertools.chain([preferred], COLOURS, further)
        taken[method] = next(colour for colour in candidates if colour not in taken.values())
    return taken[method]
