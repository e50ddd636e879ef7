"""`crossstudy report`, which is also how every run ends."""

from argparse import Namespace
from importlib import import_module
from pathlib import Path
from typing import Any

from filelock import FileLock

from ..harness.analysis.findings import Findings
from ..harness.errors import UserError, counted
from ..harness.running.fingerprint import targets
from ..harness.running.plugins import allow_plugins
from ..harness.running.store import Store
from ..reports import tracking
from ..reports.comparison import write_report
from ..reports.runs import mlflow_runs
from ..reports.sections import provenance, ranking
from ..reports.sections.common import detailed_scenarios, of
from . import terminal
from .config.instantiating import build

_LOCK = ".crossstudy.lock"
_BUILT_IN = ("crossstudy.harness.metrics", "crossstudy.harness.analysis.mixed_model")
_MAX_GAP_LINES = 8


def check_destination(folder: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Choose a folder with out=DIR.")
    is_ours = Store(folder).exists or (folder / _LOCK).exists()
    for name in ("results.csv", "report.html", "tables", "figures"):
        if (folder / name).exists() and not is_ours:
            raise UserError(f"crossstudy did not write {folder / name}. Choose another folder.")


def _is_trusted(target: str) -> bool:
    """A result folder may come from anyone, so it may name only our evaluators and the user's."""
    module, _, name = target.rpartition(".")
    base = Path(*module.split("."))
    is_local = base.with_suffix(".py").is_file() or (base / "__init__.py").is_file()
    if not (module in (*_BUILT_IN, "crossstudy.harness") or is_local):
        return False
    home = getattr(getattr(import_module(module), name, None), "__module__", None)
    return home in _BUILT_IN or (is_local and home == module)


def _evaluators(configs: dict[str, Any]) -> dict[str, Any]:
    evaluators = {}
    for name, config in configs.items():
        if all(
            t.replace(".", "").isidentifier() and "." in t and _is_trusted(t)
            for t in targets(config)
        ):
            evaluators[name] = build(config, f"Evaluator {name}")
        else:
            terminal.warn(
                f"Left out evaluator {name}: its code is not in this directory. Report from where "
                "it is, or repeat the run's command."
            )
    return evaluators


def main(arguments: Namespace) -> int:
    allow_plugins(first=False)
    names, out = [], arguments.out
    for word in arguments.folders:
        if word.startswith("out=") and not Path(word).exists():  # as `run` spells it
            out = word.removeprefix("out=")
        else:
            names.append(word)
    stores = [Store(Path(name).expanduser()) for name in names]
    if not stores:
        raise UserError("Name a result folder.")
    requests = [(store, store.request()) for store in stores]
    folder = Path(out or (stores[0].folder if len(stores) == 1 else "outputs/merged")).expanduser()
    check_destination(folder)
    configs = {k: v for _, request in requests for k, v in request["evaluators"].items()}
    baseline = arguments.baseline or requests[0][1]["baseline"]
    return publish(Findings(requests, _evaluators(configs), baseline), folder)


def publish(findings: Findings, folder: Path) -> int:
    """Write the report, print the ranking and log to MLflow. Returns 1 if work is unfinished."""
    name = findings.requests[0][1]["name"]
    findings.baseline  # noqa: B018 (an unknown one is refused before anything is written)
    folder.mkdir(parents=True, exist_ok=True)
    with FileLock(folder / _LOCK):
        report = write_report(findings, folder, name)
        _print_results(findings)
        print(f"Report:  {report}\nResults: {folder / 'results.csv'}", flush=True)
        runs = mlflow_runs(findings)
        try:
            with terminal.progress_bar("MLflow", len(runs), transient=True) as advance:
                tracking.log_runs(name, runs, report, advance)
        except Exception as error:  # A server, a database or a disk; the results are safe.
            reason = tracking.without_passwords(str(error).strip().partition("\n")[0])[:300]
            terminal.warn(
                f"MLflow logging failed ({reason}).\nThe results are saved. To log them, run "
                f"`crossstudy report {folder}` later."
            )
        else:
            print(f"MLflow:  crossstudy ui (experiment {name!r}, {counted(len(runs), 'run')})")
    return 1 if len(findings.results.unfinished) else 0


def _print_results(findings: Findings) -> None:
    tables = {s.name: of(findings.ranking, s) for s, _ in detailed_scenarios(findings)}
    overall = {f"Mean of {len(findings.results.scenarios)} scenarios": findings.overall_ranking}
    for title, table in (tables or overall).items():
        print(f"\n{title}")
        terminal.show_table(ranking.shown_ranking(findings, table, all_errors=False))
    print(*ranking.footnotes(findings), *ranking.answers(findings), "", sep="\n", flush=True)
    gaps = provenance.grouped_gaps(findings)
    for _, gap in gaps[gaps["kind"] != "warning"].head(_MAX_GAP_LINES).iterrows():
        reason = gap["reason"].partition("\n")[0][:300]
        where = "" if gap["kind"] == "fallback" else f" on {gap['studies'][:100]}"
        terminal.warn(
            f"{gap['kind'].capitalize()} ({gap['count']:,}): {gap['methods']}{where}: {reason}"
        )
    if len(findings.results.unfinished):
        terminal.warn("The report has the details. The same `crossstudy run` tries these again.")
