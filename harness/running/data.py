"""One setting of a data source, and the collection that it gives in each replicate."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ..core.collection import Collection, DataSource
from ..core.outcome import Outcome
from ..digests import digest, generator_from
from ..errors import UserError


@dataclass(frozen=True)
class Data:
    source: DataSource
    seed: int = 0
    name: str = "studies"
    parameters: Mapping[str, Any] = field(default_factory=dict)
    code: str = ""  # a digest of the source's
    common_random_numbers: bool = False  # whether the parameters take no part in the seed

    def draw(self, replicate: int) -> Collection:
        return self._draw(self._generator(replicate))

    @property
    def fixed(self) -> Collection | None:
        """The collection, if it is the same in every replicate."""
        return self._trial[1]

    @property
    def outline(self) -> Collection:
        """One replicate's studies with just two genes: enough to plan on, and small to keep."""
        return self._trial[0]

    @property
    def n_bytes(self) -> int:
        """Of one replicate's values."""
        return self._trial[2]

    @property
    def outcome(self) -> Outcome:
        return self.outline.outcome

    @property
    def digest(self) -> str:
        if self.fixed:
            return self.fixed.digest
        seeding = ["common random numbers"] if self.common_random_numbers else []
        return digest(self._numbers, self.code, *self.file_digests, *seeding)

    @property
    def file_digests(self) -> list[Any]:
        """Those of each study's files, if the data come from files or are simulated from them."""
        if self.fixed:
            return [dict(facts.sha256) for facts in self.fixed.preparation.values()]
        return list(getattr(self.source, "file_digests", ()))

    @cached_property
    def _trial(self) -> tuple[Collection, Collection | None, int]:
        rng = self._generator(0)
        unused, first = rng.bit_generator.state, self._draw(rng)
        outline = first.with_each(lambda study: study.with_values(study.X[:, :2], first.genes[:2]))
        n_bytes = sum(study.X.nbytes for study in first.every_study)
        if rng.bit_generator.state != unused and first.true_genes is not None:
            # It is plainly a simulation, so a second draw would only cost time.
            return outline, None, n_bytes
        return outline, first if first.digest == self.draw(1).digest else None, n_bytes

    def _generator(self, replicate: int) -> np.random.Generator:
        # A source may name parameters that must leave the seed alone, as those that add studies do.
        nested = getattr(self.source, "nested_parameters", ())
        named = {key: value for key, value in self._numbers.items() if key not in nested}
        return generator_from(self.seed, replicate, {} if self.common_random_numbers else named)

    def _draw(self, rng: np.random.Generator) -> Collection:
        collection = self.source(rng)
        if not isinstance(collection, Collection):
            raise UserError(f"Data source {self.name} must return a Collection.")
        return collection

    @property
    def _numbers(self) -> dict[str, Any]:
        """The parameters, with `effect=1` and `effect=1.0` alike."""
        return {k: float(v) if type(v) is int else v for k, v in self.parameters.items()}
