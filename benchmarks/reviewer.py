"""The reviewer's questions: how often added value is claimed, and what the answers cost.

python benchmarks/reviewer.py [FIRST_SEED [REPLICATES]]
"""

import sys
import tempfile
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

import crossstudy as cs
from commands import cohort_files, command, compile_kernels
from crossstudy.harness import Collection, Study, survival_labels
from measuring import show


@dataclass
class Confounded:
    """Ten of 100 genes follow age, and ten follow a hidden cause whose effect is `own`."""

    n_studies: int
    kind: str
    own: float
    gaps: float = 0.0  # the share of ages that are unknown

    def __call__(self, rng):
        studies = [self.study(f"study{number}", rng) for number in range(self.n_studies)]
        return Collection(studies, studies[0].genes[:20], covariates=["age", "sex"])

    def study(self, name, rng, size=100):
        (age, hidden), is_male = rng.normal(size=(2, size)), rng.random(size) < 0.5
        X = rng.normal(8 + rng.normal(0, 0.3, 100), 1, (size, 100))
        X[:, :20] += np.repeat(np.column_stack([age, hidden]), 10, axis=1) * np.resize([1, -1], 20)
        risk = age + 0.5 * is_male + self.own * hidden + rng.normal(0, 0.3)
        y = np.digitize(risk + rng.logistic(size=size), [0] if self.kind == "two" else [-1, 1])
        if self.kind == "survival":
            time, end = rng.exponential(np.exp(-risk)), rng.exponential(2, size)
            y = survival_labels(time < end, np.minimum(time, end))
        years = np.where(rng.random(size) < self.gaps, np.nan, 60 + 10 * age)
        clinical = pd.DataFrame({"age": years, "sex": np.where(is_male, "male", "female")})
        return Study(name, X, y, clinical=clinical)


def claims(simulator, first, count):
    result = cs.run(simulator, ["recommended"], replicates=count, first_replicate=first)
    pooled, gains = result.adjusted().query("test == 'pooled'"), result.added_value()
    return {
        "alone": result.table.query("method == 'recommended'")[gains["metric"][0]].mean(),
        "verdict (%)": 100 * (result.adjusted()["p_common"] < 0.05).sum() / count,
        "pooled ratio (%)": 100 * (pooled["low"] > 0).mean(),
        "gain (%)": 100 * (gains.query("over == 'samples'")["low"] > 0).mean(),
    }


def added_value(first=0, count=200):
    cells = [(4, kind, own) for kind, own in product(("two", "several", "survival"), (0, 0.7))]
    cells += [(n_studies, "two", own) for n_studies, own in product((2, 8), (0, 0.7))]
    simulators = [*(Confounded(*cell) for cell in cells), Confounded(4, "two", 0, gaps=0.15)]
    rows = [vars(each) | claims(each, first, count) for each in simulators]
    show("Replicates that show added value: by the verdict, and by either interval", rows)


def questions_cost():
    with tempfile.TemporaryDirectory() as folder:
        compile_kernels(folder)
        data = cohort_files(folder, 10, 200, 20_000)
        lines = {"inspect": ["inspect", *data], "genes": ["genes", *data]}
        for method, n_sets in product(("recommended", "panel"), (0, 1000)):
            words = f"method={method}", f"random_signatures={n_sets}"
            lines[" ".join(words)] = ["run", "data=files", *data, *words]
        rows = []
        for turn, (name, words) in product(range(3), lines.items()):
            out = [] if name == "inspect" else [f"out=out{len(rows)}"]
            rows.append(
                {"turn": turn, "command": name, "seconds": command(folder, *words, *out).wall}
            )
        best = pd.DataFrame(rows).groupby("command", sort=False)["seconds"].min()
        show("10 studies of 200 × 20,000, the best of three", best.reset_index())


if __name__ == "__main__":
    added_value(*map(int, sys.argv[1:]))
