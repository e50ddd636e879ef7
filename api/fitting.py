"""`fit`: a signature from all the studies, and how far to trust it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from joblib import effective_n_jobs
from msgspec import structs
from threadpoolctl import threadpool_limits

from ..harness.core.method import CLINICAL
from ..harness.core.outcome import TwoClasses
from ..harness.core.records import QUALIFYING_FLAGS
from ..harness.core.study import Study
from ..harness.digests import seed_from
from ..harness.errors import UserError, counted
from ..harness.files import refuse_existing
from ..harness.running.code_digests import versions
from ..harness.signatures import stability
from ..harness.signatures.applying import labelled_table
from ..harness.signatures.fitting import Fitted, Training, fit_signature
from ..harness.signatures.record import Rate
from ..harness.signatures.validating import training_labels
from ..reports.audit import audit_flags
from .arguments import order_for
from .cohorts import Cohorts
from .config.choosing import only_method
from .config.composing import Composed, compose_jobs
from .config.jobs import Builder, switch, whole_number
from .config.order import Config, plain
from .config.rivals import with_covariates
from .config.sources import cohorts_of
from .progress import note, progress_bar
from .signature import Signature, checked_share, signature_files

_RATES: tuple[Rate, ...] = ("sensitivity", "specificity")
_REMEDY = "Choose another model=, or add overwrite=true."


def fit(
    data: Any,
    method: Any = None,
    *,
    sensitivity: float | None = None,
    specificity: float | None = None,
    prevalence: float | None = None,
    bootstraps: int | None = None,
    seed: int | None = None,
    model: str | Path | None = None,
    **keys: Any,
) -> Signature:
    """Train on all the studies, and lock the model as a signature. It is `crossstudy fit`.

    Parameters
    ----------
    data : Cohorts, or anything that `read` takes
    method : a name, a `method(name, ...)`, a `Method` or a classifier
        By default recommended, which needs all the genes. panel and smooth_ktsp need only a few.
    sensitivity, specificity : float
        Set the cut-off to reach one of these on held-out samples.
    prevalence : float
        The share of cases that the probabilities assume; by default one half.
    bootstraps : int
        Refits that show how stable a panel's genes or a vote's pairs are; by default 50.
    model : str or Path
        A file to save it to. Without this, nothing is written.
    **keys
        The command's other keys, such as `gene_filter`, `n_jobs` and `overwrite`, and those of
        `read`. With `covariates`, the signature joins the genes' score to those.

    Examples
    --------
    >>> import numpy as np
    >>> from crossstudy.simulators import Crossover
    >>> len(fit(Crossover()(np.random.default_rng(0)), "panel", bootstraps=0).genes)
    20
    """
    keys |= {"sensitivity": sensitivity, "specificity": specificity, "prevalence": prevalence}
    keys |= {"bootstraps": bootstraps, "seed": seed, "model": model}
    (composed,) = compose_jobs("fit", order_for("fit", data, method, None, keys))
    return fit_composed(composed, saves=model is not None)


def fit_composed(composed: Composed, saves: bool) -> Signature:
    config = composed.config
    paths, overwrite = signature_files(config["model"], "model"), switch(config, "overwrite")
    if saves and not overwrite:
        refuse_existing(paths, _REMEDY)
    only_method(composed, TwoClasses())
    wanted, prevalence = _wanted(config), checked_share(config["prevalence"], "prevalence")
    n_bootstraps = whole_number(config, "bootstraps", 0, 10_000)
    threads = effective_n_jobs(whole_number(config, "n_jobs", -1, 4096) or 1)
    seed = seed_from(whole_number(config, "seed", 0), 0)  # that of a run's first replicate
    cohorts = cohorts_of(config)
    collection = cohorts()
    name, settings = only_method(composed, collection.outcome)
    method = Builder().method(name, settings, config["gene_filter"]).method
    if covariates := collection.covariates:
        name, settings = f"{name}+{CLINICAL}", with_covariates(settings, covariates)
        method = replace(method, covariates=covariates)
    for sentence in audit_flags(cohorts.audit):
        note(f"Note: {sentence}")
    with threadpool_limits(threads):
        with progress_bar("Fitting"):
            try:
                fitted = fit_signature(name, method, collection, seed, wanted, prevalence, threads)
            except UserError:
                raise
            except ValueError as error:  # an estimator's way to say that the data do not suit it
                raise UserError(f"Method {name} failed: {error}") from None
        training = _look_closer(fitted, cohorts, seed, n_bootstraps, threads)
    used = {study.name for study in fitted.model.studies}
    provenance = {
        "method": name,
        "settings": plain(settings),
        "command": composed.order.command,
        "seed": config["seed"],
        "candidate_genes": len(collection.genes),
        "studies": [
            each.counts | {"study": each.study, "sha256": each.sha256}
            for each in cohorts.audit.studies
            if each.study in used
        ],
        "versions": versions(),
    }
    labels = training_labels(cohorts.source.studies, collection)
    record = structs.replace(fitted.signature, provenance=provenance, labels=labels)
    if (verdict := record.verdict) is not None:
        limits = [str(flag) for flag in cohorts.audit.flags if flag.kind in QUALIFYING_FLAGS]
        verdict = structs.replace(verdict, cautions=[*limits, *verdict.cautions])
        record = structs.replace(record, verdict=verdict)
    signature = Signature(record, fitted.model.studies, training)
    for study in collection.test_only:
        note(
            f"Note: {study.name} is test-only, so `fit` does not use it. "
            f"{_testing(study, signature)}"
        )
    if saves:
        signature.save(paths[0], overwrite=overwrite)
    return signature


def _testing(study: Study, signature: Signature) -> str:
    if not (lacking := set(signature.genes) - set(study.genes)):
        return "Test it with `validate`."
    return (
        f"It lacks {len(lacking):,} of the signature's {counted(len(signature.genes), 'gene')}. To "
        f"validate there, fit again with data.genes={study.name}."
    )


def _wanted(config: Config) -> tuple[Rate, float] | None:
    given = [(rate, value) for rate in _RATES if (value := checked_share(config[rate], rate))]
    if len(given) > 1:
        raise UserError("A cut-off can be set for sensitivity or for specificity, not for both.")
    return given[0] if given else None


def _look_closer(
    fitted: Fitted, cohorts: Cohorts, seed: int, n_bootstraps: int, threads: int
) -> Training:
    """A signature of a few chosen genes is fitted again, at other sizes and on bootstraps."""
    model, by_size, shares = fitted.model, {}, None
    if stability.is_panel(model) and fitted.signature.clinical is None:
        with progress_bar("Panel sizes"):
            by_size = stability.performance_by_size(model, seed, threads)
    if n_bootstraps and stability.chooses_few_genes(model):
        with progress_bar("Bootstraps", n_bootstraps) as advance:
            shares = stability.stability(model, seed, n_bootstraps, threads, advance)
    held_out = labelled_table(cohorts.outcome, list(cohorts), fitted.performance.studies)
    return Training(
        cohorts.audit, fitted.performance, held_out, by_size, shares, cohorts().preparation
    )
