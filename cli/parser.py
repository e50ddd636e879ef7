"""The commands, their arguments and their help, in the order in which they are used."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter

# These have --out. They take `out=` for it too, which is how the other commands spell it.
WRITE_TO_OUT = ("fetch", "validate", "recalibrate", "report", "rerun")

_FIRST_STEPS = """first steps:
  crossstudy fetch crc_16s                      download six public studies
  crossstudy inspect data.path=catalogue/crc_16s
  crossstudy run data.path=catalogue/crc_16s    compare methods on them

`crossstudy COMMAND --help` describes a command."""

_DATA_KEYS = """keys for the data:
  data.path=FOLDER                      the studies; enough, if its studies.yaml names the outcome
  data.case=LABEL data.control=LABEL    two classes; data.control=rest means all other labels
  'data.control=[normal,healthy]'       several labels for one class
  'data.classes=[A,B,C]'                three or more classes
  data.time=COLUMN data.event=COLUMN    survival; add data.event_value=VALUE for an unusual coding
  data.genes=FILE                       use only the genes of a list, signature or test-only study
  'data.covariates=[age,stage]'         clinical variables to compare the genes with
  data.subgroups=COLUMN                 in `run`, report performance in each level of this column
  'data.test_only=[A]'                  studies that neither train nor limit the common genes
  'data.without=[B]'                    studies to leave out"""

_FETCH = """examples:
  crossstudy fetch GSE55235 GSE55457 --out arthritis
  crossstudy fetch prostate    # into catalogue/prostate; `crossstudy list` has the names
  crossstudy fetch all

With CROSSSTUDY_MIRROR=URL set, https://HOST/PATH is downloaded from URL/HOST/PATH."""

_INSPECT = f"""examples:
  crossstudy inspect data.path=FOLDER    # with no outcome named, it lists the labels
  crossstudy inspect data.path=FOLDER data.case=tumor data.control=normal

{_DATA_KEYS}"""

_RUN = f"""examples:
  crossstudy run    # a demo on simulated studies
  crossstudy run data.path=FOLDER data.case=tumor data.control=normal
  crossstudy run data.path=FOLDER 'method=[recommended,panel]' 'data.covariates=[age,stage]'
  crossstudy run experiment=metaktsp_simulation
  crossstudy run -m data.effect=0.8,1 'method=[meta_ktsp,mega_svm]' replicates=50 out=DIR

{_DATA_KEYS}

other keys:
  data, method, protocol, evaluator, experiment    `crossstudy list` shows the choices
  method.NAME.estimator.KEY=VALUE                  a method's setting
  baseline=METHOD                                  the method that the others are compared with
  'published=[a.csv,b.json]'                       published signatures to compare with
  random_signatures=1000                           random sets of genes to compare with
  nulls=99                                         permutations of the labels, for a p-value
  out=DIR                                          the result folder; by default outputs/NAME
  replicates, first_replicate, seed, common_random_numbers, gene_filter, name, overwrite,
  time_limit, n_jobs, and Hydra's own keys, such as hydra/launcher"""

_GENES = f"""example:
  crossstudy genes data.path=FOLDER data.case=tumor data.control=normal out=DIR

{_DATA_KEYS}

other keys: out (the folder for genes.csv and genes.html), overwrite"""

_FIT = f"""examples:
  crossstudy fit data.path=FOLDER data.case=tumor data.control=normal model=signature.json
  crossstudy fit data.path=FOLDER method=panel method.panel.estimator.n_genes=10 sensitivity=0.9

{_DATA_KEYS}

other keys:
  method=NAME                           by default recommended; panel and meta_ktsp use few genes
  model=FILE.json                       the signature to write; by default signature.json
  sensitivity=0.9 or specificity=0.9    set the cut-off to reach this on held-out samples
  prevalence=0.1                        the share of cases that the probabilities assume
  overwrite, bootstraps, seed, gene_filter, n_jobs"""

_LABELS = """The outcome is that of the folder's studies.yaml, or else that of training.
For another, add data.case and data.control, data.classes, or data.time and data.event.
Samples that the signature was trained on are left out."""

_VALIDATE = f"""examples:
  crossstudy validate signature.json FOLDER
  crossstudy validate signature.json FOLDER 'data.covariates=[age,stage]' data.subgroups=sex

{_LABELS}"""

_RECALIBRATE = f"""example:
  crossstudy recalibrate signature.json FOLDER --out our_site.json

{_LABELS}

For survival no follow-up is used, so FOLDER may also be one file of samples."""

_RERUN = """keys: data.path (if the data have moved), n_jobs

The exit status is 0 if the numbers agree, and 1 if they do not."""

_COMMANDS = {
    "fetch": ("download GEO series, or public collections of the catalogue", _FETCH),
    "inspect": ("check that studies are read rightly and are fit to combine", _INSPECT),
    "run": ("compare methods on studies that they were not trained on", _RUN),
    "genes": ("pool each gene's effect over the studies", _GENES),
    "fit": ("train one method on all the studies, and write a signature", _FIT),
    "validate": ("test a signature on labelled cohorts", _VALIDATE),
    "recalibrate": ("move a signature's cut-off to a new site", _RECALIBRATE),
    "predict": ("apply a signature to new samples, and print the calls as CSV", ""),
    "report": ("rebuild the tables, the report and the MLflow runs from result folders", ""),
    "rerun": ("fit a result folder's run again, and compare the numbers", _RERUN),
    "ui": ("serve MLflow's pages to this computer", ""),
    "list": ("show the methods, data sources, other options and the catalogue", ""),
    "check": ("test that a method, such as your own, behaves as every method must", ""),
}


def build_parser() -> tuple[ArgumentParser, dict[str, ArgumentParser]]:
    parser = ArgumentParser(
        "crossstudy",
        description="Does a classifier trained on some omics studies work on an unseen one?",
        epilog=_FIRST_STEPS,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="store_true", help="print the version")
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    commands = {
        name: subparsers.add_parser(
            name,
            help=about,
            description=f"{about[0].upper()}{about[1:]}.",
            epilog=epilog,
            formatter_class=RawDescriptionHelpFormatter,
        )
        for name, (about, epilog) in _COMMANDS.items()
    }
    _for_studies(commands)
    _for_results(commands)
    _for_signatures(commands)
    _for_reading_a_file(commands["predict"])
    commands["check"].add_argument("method", help="its name, as `crossstudy list` shows it")
    for name in ("inspect", "run", "genes", "fit", "validate", "recalibrate", "rerun", "check"):
        commands[name].add_argument(
            "overrides", nargs="*", default=[], metavar="KEY=VALUE", help="settings"
        )
    for name in ("inspect", "run", "genes", "fit", "report", "rerun", "list", "check"):
        commands[name].add_argument(
            "-cd", "--config-dir", metavar="DIR", help="your own configs; by default ./conf"
        )
    return parser, commands


def _for_studies(commands: dict[str, ArgumentParser]) -> None:
    add = commands["fetch"].add_argument
    add("names", nargs="+", metavar="NAME", help="GEO accessions, collections or `all`")
    add("--out", metavar="FOLDER", help="by default geo, or catalogue")

    add = commands["inspect"].add_argument
    add("--write", action="store_true", help="save how each study was read in studies.yaml")
    add("--overwrite", action="store_true", help="let --write replace an existing studies.yaml")


def _for_results(commands: dict[str, ArgumentParser]) -> None:
    add = commands["run"].add_argument
    add("-m", "--multirun", action="store_true", help="run every combination of KEY=A,B")
    add("-c", "--cfg", choices=["job"], help="print the first job's config and stop")

    add = commands["report"].add_argument
    add("folders", nargs="+", metavar="DIR", help="a result folder, or several to merge")
    add("--out", help="where to write; by default DIR, or outputs/merged")
    add("--baseline", help="the method that the others are compared with")
    add("--metric", help="the metric that ranks the methods")
    add("--list", action="store_true", help="show the runs that the folder holds")
    add("--request", metavar="KEY", help="report on one of those runs")
    add("--overwrite", action="store_true", help="replace another merged report")

    add = commands["rerun"].add_argument
    add("folder", metavar="DIR", help="a result folder, which is not changed")
    add("--out", metavar="NEW", help="keep the new results in this folder")
    add("--request", metavar="KEY", help="one of the runs that `report DIR --list` shows")
    add(
        "--stored-code",
        action="store_true",
        help="run the folder's copy of the plugins; only for a folder that you trust",
    )

    commands["ui"].add_argument("--port", type=int, default=5000, help="by default 5000")


def _for_signatures(commands: dict[str, ArgumentParser]) -> None:
    predict, validate, recalibrate = (commands[n] for n in ("predict", "validate", "recalibrate"))
    for each in (predict, validate, recalibrate):
        each.add_argument("signature", help="the JSON file that `fit` wrote")
        each.add_argument(
            "--allow-missing", action="store_true", help="go on without some of its genes"
        )
    for each in (validate, recalibrate):
        each.add_argument("folder", help="a folder of labelled studies")
        each.add_argument("--overwrite", action="store_true", help="replace what is at --out")
    for each in (predict, validate):
        each.add_argument(
            "--prevalence",
            type=float,
            metavar="SHARE",
            help="the expected share of cases, such as 0.1",
        )
    validate.add_argument("--out", metavar="DIR", help="by default outputs/SIGNATURE-on-FOLDER")
    validate.add_argument(
        "--horizon",
        type=float,
        metavar="TIME",
        help="for survival, the time at which Uno's C and the AUC are taken, in the studies' unit",
    )
    recalibrate.add_argument("--out", metavar="NEW.json", required=True, help="the new signature")
    recalibrate.add_argument("--study", help="the site, if the folder has several studies")
    predict.add_argument("file", nargs="+", help="the samples, in any format that a study may have")
    predict.add_argument(
        "--covariates", metavar="FILE", help="their clinical table, if the signature uses one"
    )


def _for_reading_a_file(predict: ArgumentParser) -> None:
    add = predict.add_argument_group("how to read the file, where that is not clear").add_argument
    add(
        "--scale",
        choices=["counts", "linear", "log", "ct"],
        type=str.lower,
        help="ct is for values that fall as expression rises",
    )
    add("--samples-in", choices=["columns", "rows", "long"], help="the table's layout")
    add("--platform", metavar="FILE", help="a table that maps probes to genes")
    add("--gene-table", metavar="FILE", help="NCBI's gene_info or HGNC's table, to match ids")
    for flags, about in (
        (["--gene-column"], "the column of genes, in the platform's table or the file"),
        (["--column", "--layer"], "the measure, or AnnData's layer, to read"),
        (["--sheet", "--object"], "a workbook's sheet, or an R file's object"),
    ):
        add(*flags, metavar="NAME", help=about)
    for flag, about in (
        ("--sample-column", "the columns of the samples' ids"),
        ("--annotation", "further columns of numbers that describe genes"),
        ("--clinical", "further columns of numbers that describe samples"),
        ("--measured", "columns that are samples or genes, whatever they look like"),
    ):
        add(flag, nargs="*", metavar="COLUMN", help=about)
    add("--blanks", choices=["missing", "zero"], help="what empty cells mean")
    add("--decimal", choices=[".", ","], metavar="MARK", help="a point or a comma")
