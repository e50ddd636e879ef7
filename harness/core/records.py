"""What a result folder holds. These types are its format, and are checked whenever it is read.

A released format never changes: raise `FORMAT`, and add a step to running/migrations.py.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from msgspec import Meta, Struct, to_builtins

from ...methods.base import Array
from .choices import Choices
from .decisions import Decision
from .labels import SURVIVAL_DTYPE, survival_labels
from .method import Role
from .outcome import Outcome
from .predictions import Outputs
from .strategy import Strategy
from .study import Study, as_variable

FORMAT = 3
MAX_REPLICATES = 10**6  # of a job
MAX_TOTAL_REPLICATES = 10**7  # of a request
MAX_NULLS = MAX_RANDOM_SIGNATURES = 10**4
ALL_STUDIES = "all"  # in place of a study's name
_SIGNS = np.frombuffer(b"-0+", np.uint8)

# A key becomes the name of a file, so it must not be able to leave the folder.
Key: TypeAlias = Annotated[str, Meta(pattern=r"^[0-9a-f]{24}\Z")]
Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**62)]
Settings: TypeAlias = dict[str, Any]
Numbers: TypeAlias = list[float | list[float]]  # one for each sample, or for each of its classes


def plain_data(value: Any) -> Any:
    """What JSON makes of a value that may hold records, arrays and NumPy's numbers."""
    return to_builtins(value, str_keys=True, enc_hook=_from_numpy)


def _from_numpy(value: Any) -> Any:
    if not hasattr(value, "tolist"):
        raise TypeError(f"a {type(value).__name__} cannot be stored; use text, numbers and lists")
    return value.tolist()


class StudyFacts(Struct, frozen=True):
    study: str
    sha256: dict[str, str]  # of each file that was read
    samples: int
    counts: dict[str, int]  # of each class, or of events and censored times
    genes: int
    missing: int
    notes: list[str]
    quantiles: list[list[float]]  # five for each of its first samples
    decisions: list[Decision] = []


class Similarity(Struct, frozen=True):
    """How alike the studies of an audit are. Its lists follow them, but for the test-only ones."""

    places: list[list[tuple[float, float]]]  # of some samples, on two principal components
    shares: tuple[float, float]  # of the variance, for each component
    agreement: list[list[float | None]]  # the correlation of two studies' gene effects

    def __post_init__(self) -> None:
        if {len(self.agreement), *map(len, self.agreement)} != {len(self.places)}:
            raise ValueError("its lists differ in length")


# The gravest come first.
FlagKind: TypeAlias = Literal[
    "doubt", "one feature", "reversed", "unpredicted", "class shares", "listed genes", "clinical",
    "centred", "twins", "unused samples", "few genes", "too small", "variables",
]  # fmt: skip
FLAG_ADVICE: dict[FlagKind, str] = {
    "doubt": "Until then, `run` and `fit` refuse these studies.",
    "one feature": "If it was made from the outcome, as a risk score is, list it as `clinical` in "
    "studies.yaml.",
    "class shares": "A model that pools the studies may learn the study in place of the class.",
    "listed genes": "The figures hold for unseen studies only if that list came from other data.",
    "centred": "Most methods compare genes within a sample, and here the higher of two need not be "
    "the more abundant.",
    "variables": "For a column that a study names or spells otherwise, see `rename` and `recode` "
    "in studies.yaml.",
    "unused samples": "The others have another label, no label under their id, or no values; "
    "`inspect` counts each kind.",
}
# These qualify the answer itself, so they follow it wherever it is given.
QUALIFYING_FLAGS: tuple[FlagKind, ...] = ("one feature", "listed genes")


class Flag(Struct, frozen=True):
    """Something that the audit found. What is true of all flags of a kind is in `FLAG_ADVICE`."""

    kind: FlagKind
    text: str
    study: str = ""  # if it is about one

    def __str__(self) -> str:
        return f"{self.text} {FLAG_ADVICE.get(self.kind, '')}".strip()


class Audit(Struct, frozen=True):
    outcome: Outcome
    common_genes: int
    studies: list[StudyFacts]
    flags: list[Flag]
    similarity: Similarity | None = None


class MethodRecord(Struct, frozen=True):
    identity: str  # a digest of its settings and code
    strategy: Strategy
    uses_test_cohort: bool
    settings: Settings = {}
    parameters: dict[str, str] = {}  # of all its steps, with those that were left at their defaults
    about: str = ""  # the first comment of its YAML file
    role: Role = "trained"


class Permuted(Struct, frozen=True):
    """What a job of the permutation test repeats. It numbers its replicates on through the
    permutations: all of the first one's, then all of the second one's."""

    scenario: str
    first_replicate: Count
    n_replicates: Annotated[int, Meta(ge=1)]

    def place(self, number: int) -> tuple[int, int]:
        """The permutation, and the replicate whose labels it permutes."""
        permutation, offset = divmod(number, self.n_replicates)
        return permutation, self.first_replicate + offset


class JobRecord(Struct, frozen=True):
    """One setting of the data, protocol and seed, and the methods that were to run on it."""

    key: Key
    scenario: str  # jobs that share this digest see the same data and splits
    inputs: str  # a digest of the code and files that it reads
    source: str
    origin: str  # the folder that the data came from, or the simulator
    parameters: Settings
    protocol: Settings
    seed: int
    first_replicate: Count
    n_replicates: Annotated[int, Meta(ge=1, le=MAX_REPLICATES)]
    simulated: bool
    outcome: Outcome
    methods: Annotated[dict[str, MethodRecord], Meta(min_length=1)]
    evaluators: list[str] = []  # the first metric among them ranks the methods
    config: str = ""  # as YAML, which unlike JSON keeps a number that is a key
    audit: Audit | None = None  # of real data
    family: str = ""  # collections that share cohorts share this
    chosen_on: bool = False  # whether methods were chosen on its family
    permuted: Permuted | None = None
    covariates: list[str] = []
    subgroups: str | None = None

    @property
    def replicates(self) -> range:
        return range(self.first_replicate, self.first_replicate + self.n_replicates)


class LeftOut(Struct, frozen=True):
    """A method that was asked for, and that some data can neither train nor test."""

    method: str
    source: str
    outcome: Outcome
    obstacles: tuple[str, ...] = ()  # to testing it in the studies

    @property
    def reason(self) -> str:
        if self.obstacles:
            return f"no study can test it: {'; '.join(self.obstacles)}"
        return f"cannot serve {self.outcome.title}"


class Request(Struct, frozen=True):
    """What one `crossstudy run` asked for."""

    key: Key
    jobs: Annotated[list[JobRecord], Meta(min_length=1)]
    name: str = ""
    command: str = ""
    versions: dict[str, str] = {}
    evaluators: dict[str, Settings] = {}
    baseline: str | None = None
    started: str = ""  # in ISO format, so that it sorts
    reported: bool = False
    left_out: list[LeftOut] = []
    null_jobs: list[JobRecord] = []  # the same jobs again, with permuted labels
    code: dict[str, str] = {}  # a digest of each of the user's files of code, and of all of ours
    is_open: bool = False  # whether its sweeper had more jobs to choose

    def __post_init__(self) -> None:
        if sum(job.n_replicates for job in (*self.jobs, *self.null_jobs)) > MAX_TOTAL_REPLICATES:
            raise ValueError(f"a run may have {MAX_TOTAL_REPLICATES:,} replicates in all")


class Truth(Struct, frozen=True, omit_defaults=True):
    """Some test samples, and their labels."""

    samples: Annotated[list[str], Meta(min_length=1)]
    labels: list[Annotated[int, Meta(ge=0, lt=1000)]]  # the class, or whether the event happened
    times: list[float] | None = None
    patients: list[Count] | None = None
    clinical: dict[str, list[float | str | None]] = {}  # the covariates and the subgroups

    def __post_init__(self) -> None:
        columns = self.labels, self.times, self.patients, *self.clinical.values()
        if any(column is not None and len(column) != len(self.samples) for column in columns):
            raise ValueError("its columns differ in length")

    @classmethod
    def from_study(cls, study: Study, columns: Sequence[str] = ()) -> Self:
        samples, y = list(study.samples), study.y
        patients = None if study.patients is None else study.patients.tolist()
        clinical = study.clinical_values(columns) if columns else {}
        if y.dtype == SURVIVAL_DTYPE:
            events, times = y["event"].astype(int).tolist(), y["time"].tolist()
            return cls(samples, events, times, patients, clinical)
        return cls(samples, y.tolist(), None, patients, clinical)

    def clinical_table(self, columns: Sequence[str]) -> pd.DataFrame:
        return pd.DataFrame({name: as_variable(pd.Series(self.clinical[name])) for name in columns})

    def y(self) -> Array:
        labels = np.array(self.labels)
        return labels if self.times is None else survival_labels(labels, self.times)


class PlannedFit(Struct, frozen=True):
    key: Key
    method: str
    train: list[str]
    tests: list[str]
    within_study: bool


class Skip(Struct, frozen=True):
    method: str
    study: str
    reason: str


class PlanRecord(Struct, frozen=True):
    """One replicate of a job: all that scoring needs beside the fits' answers."""

    data: str  # a digest of the collection
    checksums: list[float]  # unlike the digest, these survive another processor's rounding
    true_genes: list[str] | None
    tests: dict[str, Truth]
    fits: list[PlannedFit]
    skipped: list[Skip]

    def __post_init__(self) -> None:
        if any(test not in self.tests for fit in self.fits for test in fit.tests):
            raise ValueError("a test study has no labels")

    def has_values_of(self, other: Self) -> bool:
        ours, theirs = self.checksums, other.checksums
        return len(ours) == len(theirs) and np.allclose(ours, theirs, 1e-10)

    def sizes(self, fit: PlannedFit) -> dict[str, int]:
        return {test: len(self.tests[test].samples) for test in fit.tests}


class Answers(Struct, frozen=True, omit_defaults=True):
    """A model's `Outputs` for one test study."""

    calls: list[Annotated[int, Meta(ge=0, lt=1000)]]
    scores: Numbers
    probabilities: Numbers | None = None
    # For each sample, a sign for each of the model's pairs: + votes for the case.
    votes: list[Annotated[str, Meta(pattern=r"^[-0+]+\Z")]] | None = None

    def __post_init__(self) -> None:
        for column in (self.scores, self.probabilities or self.scores):
            if len(column) != len(self.calls) or not np.isfinite(column).all():
                raise ValueError("its scores do not match its calls")
        votes = self.votes
        if votes is not None and (len(votes) != len(self.calls) or len(set(map(len, votes))) > 1):
            raise ValueError("its votes do not match its calls")

    @classmethod
    def from_outputs(cls, outputs: Outputs, votes: Array | None = None) -> Self:
        calls, scores, probabilities = outputs
        return cls(
            calls.tolist(),
            scores.tolist(),
            None if probabilities is None else probabilities.tolist(),
            None if votes is None else [bytes(row).decode() for row in _SIGNS[votes + 1]],
        )

    def outputs(self) -> Outputs:
        probabilities = None if self.probabilities is None else np.array(self.probabilities)
        return Outputs(np.array(self.calls), np.array(self.scores), probabilities)

    def vote_table(self) -> Array | None:
        if not self.votes:
            return None
        signs = np.frombuffer("".join(self.votes).encode(), np.uint8).reshape(len(self.votes), -1)
        return np.asarray((signs == ord("+")).astype(np.int8) - (signs == ord("-")))


class InternalValidation(Struct, frozen=True):
    """The part of a training study that was kept aside."""

    truth: Truth
    answers: Answers

    def __post_init__(self) -> None:
        if len(self.truth.samples) != len(self.answers.calls):
            raise ValueError("its calls do not match its samples")


class RandomSets(Struct, frozen=True):
    """Random signatures in one test study. A position means the same one in every study."""

    n_genes: Count  # in each
    n_candidates: Count  # that they were drawn from
    values: list[float]  # each one's AUC or C index


class Finished(Struct, frozen=True, tag_field="status", tag="finished"):
    seconds: float
    details: Settings  # the model's description, of which `Choices` is the part that we read
    tests: dict[str, Answers]
    warnings: list[str]
    internal: InternalValidation | None = None
    random: dict[str, RandomSets] = {}  # by test study

    def __post_init__(self) -> None:
        n_pairs = len(Choices.from_description(self.details).pairs)
        if any(test.votes and len(test.votes[0]) != n_pairs for test in self.tests.values()):
            raise ValueError("its votes do not match its pairs")

    def covers(self, sizes: Mapping[str, int]) -> bool:
        """Whether it answers for every sample of these test studies."""
        return all(
            test in self.tests and len(self.tests[test].calls) == size
            for test, size in sizes.items()
        )


class Failed(Struct, frozen=True, tag_field="status", tag="failed"):
    error: str
    traceback: str = ""


FitRecord: TypeAlias = Finished | Failed
