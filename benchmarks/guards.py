"""How often reversed files and repeated patients are caught in real cohorts, and true ones refused.

python benchmarks/guards.py [signatures runs twins]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from crossstudy.harness import Collection, Method, Study, StudyFolder, UserError
from crossstudy.harness.cohorts.quality.twin_removal import without_twins
from crossstudy.harness.cohorts.tables import StudyTables
from crossstudy.harness.formats.in_memory import table_from_object
from crossstudy.harness.formats.settings import StudyFiles
from crossstudy.harness.signatures.applying import predict
from crossstudy.harness.signatures.fitting import fit_signature
from crossstudy.methods import CrossStudyCox, CrossStudyLDA, GenePanel, MetaKTSP, NormalScores
from measuring import SHARED, show

METHODS = {
    "recommended": Method(CrossStudyLDA(), "meta", NormalScores()),
    "survival": Method(CrossStudyCox(), "meta", NormalScores()),
    "panel": Method(GenePanel(), "meta"),
    "meta_ktsp": Method(MetaKTSP(), "meta"),
    "meta_tsp": Method(MetaKTSP(k=1), "meta"),
}
SEED = 2027


def folders():
    """clinical/ repeats the others' matrices."""
    paths = sorted((SHARED / "data").rglob("studies.yaml"))
    return [path.parent for path in paths if path.parent.parent.name != "clinical"]


def over_collections(measure):
    rows = Parallel(-1)(delayed(lambda f: list(measure(f)))(folder) for folder in folders())
    table = pd.DataFrame([row for each in rows for row in each])
    table.to_csv(Path(tempfile.gettempdir(), f"{measure.__name__}.csv"), index=False)
    return table.drop(columns=["collection", "study"])


def as_frame(study):
    return pd.DataFrame(study.X, study.samples, study.genes)


def as_saved(folder, study):
    path = folder / f"{study.name}.csv.gz"
    return pd.read_csv(path, index_col=0, keep_default_na=False, na_values=["", "NA"]).T


def calls(signature, table):
    """None if the table is refused for its direction."""
    files = StudyFiles("new", (Path("table"),))
    try:
        found, _ = predict(signature, files, True, table=table_from_object(table, "table", files))
    except UserError as error:
        return None if "scale" in str(error) else pd.Series(index=table.index)
    return found["prediction"]


def unseen_files(folder):
    collection = StudyFolder(folder)()
    for test in collection.studies:
        others = Collection(
            [s for s in collection.studies if s is not test], None, collection.outcome
        )
        whole = as_saved(folder, test)
        for name, method in METHODS.items():
            if not method.serves(collection.outcome):
                continue
            signature = fit_signature(name, method, others, seed=0, threads=1).signature
            logs = as_frame(test)
            tables = {
                "whole file": whole,
                "centred": logs - logs.mean(),
                "one sample": whole[:1],
                "own genes": logs[signature.rule.gene_names],
            }
            for given, table in tables.items():
                negated = calls(signature, -table)
                yield {
                    "collection": folder.name,
                    "study": test.name,
                    "method": name,
                    "given": given,
                    "files": 1,
                    "true, refused": calls(signature, table) is None,
                    "negated, called": negated is not None and negated.notna().any(),
                }


def signatures():
    table = over_collections(unseen_files)
    table["method"] = np.where(table["method"] == "meta_tsp", "one pair", "the others")
    table = table.groupby(["given", "method"]).sum()
    show("A signature of the other studies, on each study's file", table.reset_index())


def negated_in_a_run(folder):
    collection = StudyFolder(folder)()
    outcome = collection.outcome
    studies = {
        s.name: (as_frame(s), pd.DataFrame(outcome.truth(s.y), s.samples))
        for s in collection.studies
    }
    for name, (values, labels) in studies.items():
        source = StudyTables(studies | {name: (-values, labels)}, **outcome.settings)
        facts = source.with_doubts().preparation
        doubted = [study for study in facts if any(each.doubt for each in facts[study].decisions)]
        yield {
            "collection": folder.name,
            "study": name,
            "studies": 1,
            "refused": bool(doubted),
            "and named": doubted == [name],
        }


def runs():
    show(
        "Each study negated, beside the others",
        over_collections(negated_in_a_run).sum().to_frame().T,
    )


def copies(folder):
    """Each study is trained on, and shown its own copy, the other studies and its other half."""
    collection, rng = StudyFolder(folder)(), np.random.default_rng(SEED)
    method = next(method for method in METHODS.values() if method.serves(collection.outcome))

    def by_a_signature(study):
        alone = Collection([study], None, collection.outcome)
        signature = fit_signature("", method, alone, seed=0, threads=1).signature
        return lambda new: signature.has_seen(new, {}).sum()

    def in_a_run(study):
        def n_found(new):
            pair = without_twins(Collection([study, new], None, collection.outcome))
            return len(study) + len(new) - sum(map(len, pair.studies))

        return n_found

    for study in collection.studies:
        # GEO's accessions would settle it without the values.
        numbered = [f"S{n}" for n in range(len(study))]
        own = Study("own", study.X, study.y, numbered, study.genes, study.patients)
        noisy = study.X - np.nanmean(study.X, axis=0) + rng.normal(0, 0.3, study.X.shape)
        groups = np.arange(len(study)) if study.patients is None else study.patients
        is_first = rng.permutation(groups.max() + 1)[groups] % 2 == 0
        second = Study(
            "new",
            study.X[~is_first],
            study.y[~is_first],
            numbered[: (~is_first).sum()],
            study.genes,
        )
        strangers = [
            Study("new", s.X, s.y, [f"S{n}" for n in range(len(s))], s.genes)
            for s in collection.studies
            if s is not study
        ]
        for detector in (by_a_signature, in_a_run):
            found, row = detector(own), {}
            for kind, ids in {"same ids": numbered, "new ids": [f"N{n}" for n in numbered]}.items():
                n_found = found(Study("new", noisy, study.y, ids, study.genes))
                row |= {
                    f"samples, {kind}": n_found,
                    f"studies, {kind}": n_found >= 0.95 * len(study),
                }
            half = own.subset(is_first)
            can_train = collection.outcome.training_size(half.y) >= 2
            try:
                in_halves = detector(half)(second) if can_train else 0
            except UserError:  # The half lacks a class.
                in_halves = 0
            yield {
                "collection": folder.name,
                "study": study.name,
                "detector": detector.__name__.replace("_", " "),
                "studies": 1,
                "samples": len(study),
                **row,
                "strangers": sum(map(len, strangers)),
                "taken": sum(map(found, strangers)),
                "taken in the other half": in_halves,
            }


def twins():
    table = over_collections(copies).groupby("detector").sum()
    show("A copy that is centred by gene, with noise of SD 0.3", table.T.reset_index())


if __name__ == "__main__":
    by_name = {part.__name__: part for part in (signatures, runs, twins)}
    if not set(sys.argv[1:]) <= set(by_name):
        sys.exit(__doc__)
    for name in sys.argv[1:] or by_name:
        by_name[name]()
