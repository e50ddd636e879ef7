"""A job: one setting of the data source, its replicates, and the methods to compare on it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from ..core.study import Collection, DataSource
from ..digests import digest, generator_from, seed_from
from ..errors import UserError
from ..method import Method
from ..protocols import LeaveOneStudyOut
from .planning import Plan, plan_fits
from .store import Record, Store
from .tasks import Task, batches
from .workers import Workers, run_here


@dataclass(frozen=True)
class Job:
    source: DataSource
    protocol: LeaveOneStudyOut
    methods: Mapping[str, Method]
    identities: Mapping[str, str]  # a digest of each method's settings and code
    replicates: range
    seed: int
    source_name: str = "studies"
    parameters: Mapping[str, Any] = field(default_factory=dict)
    source_code: str = ""
    assigned_key: str | None = None

    def collection(self, replicate: int) -> Collection:
        return self._draw(self._generator(replicate))

    def plan(self, collection: Collection, replicate: int) -> Plan:
        # One seed for all methods, so that they tune on the same folds.
        seed = seed_from(self.seed, replicate)
        return plan_fits(collection, self.protocol, self.methods, self.identities, seed)

    @cached_property
    def fixed_data(self) -> Collection | None:
        """The collection, if it is the same in every replicate. Also checks that a plan exists."""
        first = self.replicates[0]
        rng = self._generator(first)
        unused, collection = rng.bit_generator.state, self._draw(rng)
        self.plan(collection, first)
        if rng.bit_generator.state != unused and collection.true_genes is not None:
            return None  # plainly a simulation: a second draw would only cost time
        return collection if collection.digest == self.collection(first + 1).digest else None

    @cached_property
    def scenario(self) -> str:
        """Jobs with the same scenario see the same data and splits, so their results merge."""
        data = self.fixed_data.digest if self.fixed_data else [self._numbers, self.source_code]
        return digest(data, repr(self.protocol), self.seed)

    @cached_property
    def key(self) -> str:
        return self.assigned_key or digest(self.scenario, dict(self.identities))

    @property
    def inputs(self) -> str:
        """A digest of the code and files that it reads, which is the same on any machine."""
        preparation = self.fixed_data.preparation if self.fixed_data else {}
        files = [facts.get("sha256") for facts in preparation.values()]
        return digest(dict(self.identities), self.source_code, files)

    def record(self) -> Record:
        return {
            "key": self.key,
            "scenario": self.scenario,
            "inputs": self.inputs,
            "source": self.source_name,
            "parameters": dict(self.parameters),
            "protocol": {"name": type(self.protocol).__name__, **vars(self.protocol)},
            "seed": self.seed,
            "replicates": [self.replicates.start, self.replicates.stop],
            "simulated": self.fixed_data is None,
            "methods": {
                name: {
                    "identity": self.identities[name],
                    "strategy": method.strategy,
                    "uses_test_cohort": method.uses_test_cohort,
                }
                for name, method in self.methods.items()
            },
        }

    def _generator(self, replicate: int) -> np.random.Generator:
        # A source may name parameters that only add studies, and so must leave the seed alone.
        nested = getattr(self.source, "nested_parameters", ())
        named = {key: value for key, value in self._numbers.items() if key not in nested}
        return generator_from(self.seed, replicate, named)

    def _draw(self, rng: np.random.Generator) -> Collection:
        collection = self.source(rng)
        if not isinstance(collection, Collection):
            raise UserError(f"Data source {self.source_name} must return a Collection.")
        return collection

    @property
    def _numbers(self) -> dict[str, Any]:
        """The parameters, with `effect=1` and `effect=1.0` alike."""
        return {k: float(v) if type(v) is int else v for k, v in self.parameters.items()}


def run_jobs(
    jobs: Sequence[Job],
    store: Store,
    workers: Workers | None,
    advance: Callable[[float], None] = lambda replicates: None,
) -> None:
    """Do the fits that the store lacks: in `workers`, or else in this process.

    `advance` is told of each share of a replicate that is finished.
    """
    n_replicates = sum(len(job.replicates) for job in jobs)
    # A pair scan takes the cores that there are too few replicates to fill.
    threads = max(1, workers.count // n_replicates) if workers else 1
    shares: dict[str, float] = {}

    def tasks() -> Iterator[Task]:
        for job in jobs:
            for replicate in job.replicates:
                collection = job.collection(replicate)
                plan = job.plan(collection, replicate)
                store.write_plan(job.key, replicate, plan.record(collection))
                new = {f.key: f for f in plan.fits if f.key not in shares}
                missing = [fit for key, fit in new.items() if not store.is_done(key)]
                shares.update({fit.key: 1 / len(plan.fits) for fit in missing})
                advance(1 - len(missing) / len(plan.fits))
                yield from (Task(batch, store, threads) for batch in batches(missing))

    def on_done(task: Task) -> None:
        advance(sum(shares[fit.key] for fit in task.fits))

    with threadpool_limits(1):
        (workers.run if workers else run_here)(tasks(), on_done)
