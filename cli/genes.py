"""`crossstudy genes`: the meta-analysis of each gene."""

from argparse import Namespace
from pathlib import Path

from ..api.config.composing import compose_jobs
from ..api.config.data_defaults import data_folder
from ..api.config.jobs import switch
from ..api.config.sources import cohorts_of
from ..api.gene_effects import GeneEffects
from .words import order_of


def main(arguments: Namespace) -> int:
    (composed,) = compose_jobs("genes", order := order_of(arguments))
    config, overwrite = composed.config, switch(composed.config, "overwrite")
    print(effects := GeneEffects(cohorts_of(config), order.command), end="\n\n", flush=True)
    name = (data_folder(config["data"]) or Path("studies")).name
    folder = effects.save(str(config["out"] or f"outputs/{name}-genes"), overwrite=overwrite)
    print(f"Table: {folder / 'genes.csv'}\nPage:  {folder / 'genes.html'}")
    return 0
