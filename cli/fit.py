"""`crossstudy fit`: a signature from all the studies, and a page on how far to trust it."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from joblib import effective_n_jobs
from msgspec import structs
from threadpoolctl import threadpool_limits

from ..harness.cohorts.quality.audit import audit
from ..harness.core.method import Method
from ..harness.core.outcome import Outcome
from ..harness.core.records import Audit
from ..harness.digests import seed_from
from ..harness.errors import UserError
from ..harness.files import as_csv, write_atomically
from ..harness.running.code_digests import versions
from ..harness.signatures import stability
from ..harness.signatures.applying import labelled_table
from ..harness.signatures.fitting import Fitted, fit_signature
from ..harness.signatures.record import Rate
from ..harness.signatures.validating import training_labels
from ..reports.signature.page import Training, signature_page
from ..reports.signature.performance import performance_table, size_table
from . import terminal
from .config.composing import Composed, compose_jobs, only_method
from .config.jobs import build_method, settings_for, whole_number
from .config.overrides import key_of
from .inspect import folder_of
from .run import command_line
from .signature_arguments import refuse_existing, share, signature_path

_RATES: tuple[Rate, ...] = ("sensitivity", "specificity")


def main(arguments: Namespace) -> int:
    (composed,) = compose_jobs("fit", arguments)
    config = composed.config
    _destinations(config)
    only_method(config)
    wanted, prevalence = _wanted(config), share(config["prevalence"], "prevalence")
    n_bootstraps = whole_number(config, "bootstraps", 0, 10_000)
    threads = effective_n_jobs(whole_number(config, "n_jobs", -1, 4096) or 1)
    seed = seed_from(whole_number(config, "seed", 0), 0)  # that of a run's first replicate
    folder = folder_of(config)
    with terminal.progress_bar("Reading and checking the data", transient=True):
        collection = folder()
        name, settings, method = _method(composed, collection.outcome, arguments.overrides)
        facts = audit(collection)
    for flag in facts.flags:
        terminal.warn(f"Note: {flag}")
    with threadpool_limits(threads):
        with terminal.progress_bar("Fitting", transient=True):
            try:
                fitted = fit_signature(name, method, collection, seed, wanted, prevalence, threads)
            except UserError:
                raise
            except ValueError as error:  # an estimator's way to say that the data do not suit it
                raise UserError(f"Method {name} failed: {error}") from None
        training = _look_closer(fitted, facts, seed, n_bootstraps, threads)
    used = {study.name for study in fitted.model.studies}
    provenance = {
        "method": name,
        "settings": settings,
        "command": command_line(arguments),
        "seed": config["seed"],
        "candidate_genes": len(collection.genes),
        "studies": [
            each.counts | {"study": each.study, "sha256": each.sha256}
            for each in facts.studies
            if each.study in used
        ],
        "versions": versions(),
    }
    labels = training_labels(folder.studies, collection.outcome)
    signature = structs.replace(fitted.signature, provenance=provenance, labels=labels)
    path, page_path, scores_path = _destinations(config)  # again, for minutes may have passed
    with terminal.progress_bar("Writing the page", transient=True):
        content = signature.as_json()
        page = signature_page(signature, path.name, fitted.model.studies, training)
    held_out = labelled_table(signature, collection.studies, fitted.performance.studies)
    write_atomically(page_path, page)
    write_atomically(scores_path, as_csv(held_out))
    write_atomically(path, content)
    tables = [performance_table(fitted.performance)] if fitted.performance.studies else []
    for table in tables + ([size_table(training.by_size)] if training.by_size else []):
        print(table.caption)
        terminal.show_table(table.shown)
    if signature.verdict is not None:
        print(*signature.verdict.all_cautions, signature.verdict.summary, sep="\n\n", end="\n\n")
    print(f"Signature: {path}\nPage:      {page_path}\nHeld out:  {scores_path}")
    print(f"Next:      crossstudy predict {path} FILE")
    return 0


def _destinations(config: dict[str, Any]) -> list[Path]:
    path = signature_path(config["model"], "model")
    if not isinstance(config["overwrite"], bool):
        raise UserError("overwrite is true or false.")
    paths = [path, path.with_suffix(".html"), path.with_suffix(".held-out.csv")]
    if not config["overwrite"]:
        refuse_existing(paths, "Choose another model=, or add overwrite=true.")
    return paths


def _wanted(config: dict[str, Any]) -> tuple[Rate, float] | None:
    given = [(rate, value) for rate in _RATES if (value := share(config[rate], rate))]
    if len(given) > 1:
        raise UserError("A cut-off can be set for sensitivity or for specificity, not for both.")
    return given[0] if given else None


def _method(composed: Composed, outcome: Outcome, words: list[str]) -> tuple[str, Any, Method]:
    name, settings = only_method(composed.config)
    settings = settings_for(outcome, name, settings, words)
    method, _ = build_method(name, settings, composed.config["gene_filter"])
    if method.serves(outcome) or any(key_of(word).startswith("method") for word in words):
        return name, settings, method
    word = "method=recommended"
    return _method(composed.with_override(word), outcome, [*words, word])


def _look_closer(
    fitted: Fitted, facts: Audit, seed: int, n_bootstraps: int, threads: int
) -> Training:
    """A signature of a few chosen genes is fitted again, at other sizes and on bootstraps."""
    model, training = fitted.model, Training(facts, fitted.performance)
    is_panel = stability.is_panel(model)
    if is_panel:
        with terminal.progress_bar("Panel sizes", transient=True):
            training = replace(
                training, by_size=stability.performance_by_size(model, seed, threads)
            )
    if not n_bootstraps or not (is_panel or "study_scores" in model.details):
        return training
    with terminal.progress_bar("Bootstraps", n_bootstraps) as advance:
        settings = (model, seed, n_bootstraps, advance, threads)
        if is_panel:
            return replace(training, gene_stability=stability.gene_stability(*settings))
        return replace(training, pair_stability=stability.pair_stability(*settings))
