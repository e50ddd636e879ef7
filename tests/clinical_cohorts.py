"""Studies in which a covariate, and perhaps some genes of their own, decide the outcome."""

import numpy as np
import pandas as pd

from crossstudy.harness import Collection, Study, survival_labels

GENES = [f"G{number:02}" for number in range(30)]
KINDS = ("two_classes", "several_classes", "survival")


def clinical_study(name, rng, kind="two_classes", own=1.0, size=80, genes=GENES):
    """G00 to G04 follow age. G05 to G09 follow a hidden cause, whose effect is `own`."""
    age, hidden = rng.normal(size=(2, size))
    X = rng.normal(np.resize([8, 6, 10], len(GENES)), 1, (size, len(GENES)))
    X[:, :5] += 1.5 * age[:, None]
    X[:, 5:10] += 1.5 * hidden[:, None]
    sex = rng.choice(["female", "male"], size)
    risk = 1.2 * age + 0.5 * (sex == "male") + own * hidden
    y = np.digitize(risk + rng.logistic(size=size), [0.25] if kind == "two_classes" else [-1, 1.5])
    if kind == "survival":
        time, end = rng.exponential(np.exp(-risk)), rng.exponential(3, size)
        y = survival_labels(time < end, np.minimum(time, end))
    samples = [f"{name}{number:03}" for number in range(size)]
    clinical = pd.DataFrame({"age": (60 + 10 * age).round(1), "sex": sex}, samples)
    return Study(name, pd.DataFrame(X.round(4), samples, GENES)[genes], y, clinical=clinical)


def clinical_studies(names="ABCD", seed=0, **options):
    rng = np.random.default_rng(seed)
    return [clinical_study(name, rng, **options) for name in names]


class ClinicalSimulator:
    def __init__(self, n_studies=4, **options):
        self.n_studies, self.options = n_studies, options

    def __call__(self, rng):
        studies = [clinical_study(f"S{n}_", rng, **self.options) for n in range(self.n_studies)]
        return Collection(studies, GENES[:10], covariates=["age", "sex"])


def save_studies(folder, studies, change=lambda name, labels: labels, **csv):
    folder.mkdir(parents=True, exist_ok=True)
    for study in studies:
        values = pd.DataFrame(study.X.T, study.genes, study.samples)
        values.to_csv(folder / f"{study.name}.csv", index_label="gene")
        if study.y.dtype.names:
            labels = study.clinical.assign(time=study.y["time"], event=study.y["event"] * 1)
        else:
            labels = study.clinical.assign(label=np.array(["normal", "tumor", "other"])[study.y])
        path = folder / f"{study.name}.labels.csv"
        change(study.name, labels).to_csv(path, index_label="sample", **csv)
    return folder
