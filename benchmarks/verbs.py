"""Each verb, from the shell and from Python, and the slowest against reading their files."""

import tempfile
import time
from contextlib import chdir
from functools import partial
from pathlib import Path

import crossstudy as cs
from commands import cohort_files, command, compile_kernels
from measuring import seconds, show


def _in_python(path, new):
    clock = partial(seconds, repeats=1, clock=time.perf_counter)
    cohorts, signature = cs.read(path, case="case"), cs.load_signature("signature.json")
    return {
        "inspect": clock(lambda: cs.read(path, case="case").audit),
        "genes": clock(lambda: cs.genes(cohorts).table),
        "run": clock(lambda: cs.run(cohorts)),
        "report": clock(lambda: cs.report("o")),
        "rerun": clock(lambda: cs.rerun("o")),
        "fit": clock(lambda: cs.fit(cohorts)),
        "predict": clock(lambda: signature.predict(f"{new}/study1.csv")),
        "validate": clock(lambda: signature.validate(cs.read(new, case="case")).table),
        "recalibrate": clock(lambda: signature.recalibrate(cs.read(new, case="case"))),
    }


def _verbs(folder, size):
    files = cohort_files(folder, *size)
    path, new = files[0].removeprefix("data.path="), Path(folder, "new")
    new.mkdir()
    for file in Path(path).glob("study1.*"):
        file.rename(new / file.name)
    lines = {
        "inspect": files,
        "genes": [*files, "out=genes"],
        "run": ["data=files", *files, "out=o"],
        "report": ["o"],
        "rerun": ["o"],
        "fit": files,
        "predict": ["signature.json", "new/study1.csv"],
        "validate": ["signature.json", "new"],
        "recalibrate": ["signature.json", "new", "--out=site.json"],
    }
    shell = {verb: command(folder, verb, *words).wall for verb, words in lines.items()}
    with chdir(folder):
        return shell, _in_python(path, new)


def verbs():
    columns = {}
    for name, size in {"small": (4, 30, 1500), "large": (6, 120, 12_000)}.items():
        with tempfile.TemporaryDirectory() as folder:
            compile_kernels(folder)
            columns[f"{name}, shell"], columns[f"{name}, Python"] = _verbs(folder, size)
    names = next(iter(columns.values()))
    rows = [{"verb": verb} | {k: times[verb] for k, times in columns.items()} for verb in names]
    show("Seconds on 3 studies of 30 × 1,500 and 5 of 120 × 12,000, with one more as new", rows)


def against_inspect():
    works = {
        "fit method=panel": (4, 50, 50_000),
        "run data=files method=recommended": (40, 50, 5000),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        compile_kernels(folder)
        for line, size in works.items():
            files = cohort_files(folder, *size)
            reading, whole = (
                command(folder, *words.split(), *files) for words in ("inspect", line)
            )
            ratios = {"times inspect": whole.wall / reading.wall, "in CPU": whole.cpu / reading.cpu}
            rows.append({"command": line, "size": size, "s": whole.wall, **ratios})
    show("Against reading and checking the same files", rows)
