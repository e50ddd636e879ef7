"""What the simulators share."""

from dataclasses import fields
from math import isfinite
from numbers import Integral, Real
from typing import Any

import numpy as np

from ..harness.core.study import Study
from ..harness.errors import UserError
from ..harness.limits import MAX_VALUES
from ..methods.base import Array

MAX_SIMULATED_VALUES = MAX_VALUES // 4


def check_parameters(simulator: Any, **ranges: tuple[float, float]) -> None:
    """Every numeric field must have its annotated type, and be in its range or else at least 0."""
    for field in (field for field in fields(simulator) if field.type in (int, float)):
        value, (least, most) = getattr(simulator, field.name), ranges.get(field.name, (0, np.inf))
        kind = Integral if field.type is int else Real
        is_number = isinstance(value, kind) and not isinstance(value, bool) and isfinite(value)
        if not (is_number and least <= value <= most):
            noun = "whole number" if field.type is int else "number"
            limit = f" to {most}" if most < np.inf else ""
            raise UserError(f"{field.name} is a {noun} from {least}{limit}, not {value!r}.")


def check_size(n_samples: float, n_genes: int) -> None:
    if n_samples * n_genes > MAX_SIMULATED_VALUES:
        raise UserError(f"a replicate may hold {MAX_SIMULATED_VALUES:,} values; ask for fewer.")


def shuffled_labels(n_controls: int, n_cases: int, rng: np.random.Generator) -> Array:
    """In random order, so that a sample's position says nothing of its class."""
    return rng.permutation(np.repeat([0, 1], [n_controls, n_cases]))


def study_name(index: int, n_studies: int) -> str:
    return f"study{index + 1:0{len(str(n_studies))}}"


def sorted_gene_names(study: Study, columns: Any) -> list[str]:
    return sorted(study.genes[column] for column in columns)
