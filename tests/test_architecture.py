import ast
import importlib.metadata
import re
import subprocess
import sys
import tomllib
from functools import cache
from importlib.util import resolve_name
from itertools import chain
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MAY_IMPORT = {
    "methods": set(),
    "harness": {"methods"},
    "simulators": {"methods", "harness"},
    "reports": {"methods", "harness"},
    "api": {"methods", "harness", "simulators", "reports"},
    "cli": {"harness", "reports", "api"},
}


def imported_names(code, package):
    """In full, whether by `import a.b`, `from a import b` or `from .. import b`."""
    names = set()
    for node in ast.walk(ast.parse(code)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names |= {f"{module}.{alias.name}" for alias in node.names}
    return names


@cache
def imports_by_file(folder):
    paths = (path.relative_to(ROOT) for path in (ROOT / folder).rglob("*.py"))
    return {
        path: imported_names(
            (ROOT / path).read_text(), ".".join(["crossstudy", *path.parent.parts])
        )
        for path in paths
    }


def test_every_form_of_import_is_seen():
    code = "import crossstudy.cli as a\ndef f():\n    from .. import reports\n    import hydra"
    expected = {"crossstudy.cli", "crossstudy.reports", "hydra"}
    assert imported_names(code, "crossstudy.methods") == expected


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_go_one_way(folder):
    names = set().union(*imports_by_file(folder).values())
    folders = {name.split(".")[1] for name in names if name.startswith("crossstudy.")}
    assert folder in folders
    # The harness offers the package's `benchmark` under its own name too, and loads it late.
    assert folders - {"IMPORTED_AT", "benchmark"} <= {folder, *MAY_IMPORT[folder]}


@pytest.mark.parametrize(
    ("libraries", "home"),
    [
        ({"hydra", "hydra_plugins", "omegaconf", "submitit"}, "api/config/"),
        ({"mlflow"}, "reports/tracking/"),
    ],
)
def test_a_framework_is_imported_in_one_place(libraries, home):
    importers = [
        str(path)
        for folder in MAY_IMPORT
        for path, names in imports_by_file(folder).items()
        if libraries & {name.partition(".")[0] for name in names}
    ]
    assert importers
    assert [path for path in importers if not path.startswith(home)] == []


def test_only_these_private_parts_of_libraries_are_imported():
    """pyproject.toml bounds the version of each."""
    names = {
        name for folder in MAY_IMPORT for each in imports_by_file(folder).values() for name in each
    }
    private = {n for n in names if re.search(r"\._[a-z]|^numba\.core|externals|^mlflow\.store", n)}
    libraries = {name.partition(".")[0] for name in private}
    assert libraries == {"numba", "joblib", "rdata"}


def test_every_library_that_is_imported_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    listed = chain(project["dependencies"], *project["optional-dependencies"].values())
    declared = {re.match(r"[\w-]+", line)[0] for line in listed}
    names = {
        name for folder in MAY_IMPORT for each in imports_by_file(folder).values() for name in each
    }
    packages = {name.partition(".")[0] for name in names} - {"crossstudy", *sys.stdlib_module_names}
    owners = importlib.metadata.packages_distributions()
    assert [p for p in packages if not declared & {o.lower() for o in owners[p]}] == []


def test_pages_compute_no_statistic():
    names = set().union(*imports_by_file("reports").values())
    assert not {name.partition(".")[0] for name in names} & {"scipy", "sklearn", "statsmodels"}


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("crossstudy, crossstudy.cli.main", {"numpy", "hydra"}),
        ("crossstudy.harness, crossstudy.cli.predict", {"mlflow", "hydra", "matplotlib"}),
    ],
)
@pytest.mark.slow
def test_heavy_libraries_load_only_where_needed(modules, unwanted):
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split()
    assert not unwanted & set(loaded)
