"""`crossstudy fit`: a signature from all the studies, and a page on how far to trust it."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from ..harness.digests import seed_from
from ..harness.errors import UserError
from ..harness.files import write_atomically
from ..harness.inputs.audit import audit
from ..harness.running.fingerprint import versions
from ..harness.running.training import train
from ..harness.signatures.fitting import as_rule, training_studies
from ..harness.signatures.performance import held_out_predictions
from ..harness.signatures.signature import Signature
from ..harness.signatures.stability import pair_stability
from ..reports.page import Table
from ..reports.signature_page import performance_caption, performance_table, signature_page
from . import terminal
from .config.composing import compose_jobs, only_method
from .config.jobs import build_method, settings_for, whole_number
from .inspect import folder_of
from .run import command_line


def _destinations(config: dict[str, Any]) -> tuple[Path, Path]:
    path = Path(str(config["model"])).expanduser()
    if path.suffix.lower() != ".json":
        raise UserError(f"model must end in .json; got {path}.")
    if not isinstance(config["overwrite"], bool):
        raise UserError("overwrite is true or false.")
    paths = path, path.with_suffix(".html")
    for existing in (p for p in paths if p.exists() and not config["overwrite"]):
        raise UserError(f"{existing} exists. Choose another model=, or add overwrite=true.")
    return paths


def main(arguments: Namespace) -> int:
    (composed,) = compose_jobs("fit", arguments)
    config = composed.config
    _destinations(config)
    name, settings = only_method(config)
    collection = folder_of(config)()
    outcome = collection.outcome
    settings = settings_for(outcome, name, settings, arguments.overrides)
    method, _ = build_method(name, settings, config["gene_filter"])
    n_bootstraps = whole_number(config, "bootstraps", 0, 10_000)
    seed = seed_from(whole_number(config, "seed", 0), 0)  # that of a run's first replicate
    found = audit(collection)
    for flag in found.flags:
        terminal.warn(f"Note: {flag}")
    studies = training_studies(name, method, collection)
    model = train(method.seeded(seed), studies, outcome)
    rule, has_pairs = as_rule(name, model), "study_scores" in model.details
    used = {study.name for study in studies}
    provenance = {
        "method": name,
        "settings": settings,
        "command": command_line(arguments),
        "seed": config["seed"],
        "candidate_genes": len(collection.genes),
        "studies": [
            {"study": facts.study, **facts.counts, "sha256": facts.sha256}
            for facts in found.studies
            if facts.study in used
        ],
        "versions": versions(),
    }
    signature = Signature(outcome, rule, provenance)
    tested = held_out_predictions(method, studies, collection, seed)
    performance = Table(
        "performance", performance_caption(studies), performance_table(tested, len(studies) > 1)
    )
    stability = None
    if has_pairs and n_bootstraps:
        with terminal.progress_bar("Bootstraps", n_bootstraps) as advance:
            stability = pair_stability(method, studies, outcome, seed, n_bootstraps, advance)
    page = signature_page(signature, collection, found, performance, stability)
    path, page_path = _destinations(config)  # again, for minutes may have passed
    write_atomically(page_path, page)
    write_atomically(path, signature.as_json())
    print(performance.caption)
    terminal.show_table(performance.shown)
    print(f"Signature: {path}\nPage:      {page_path}\nNext:      crossstudy predict {path} FILE")
    return 0
