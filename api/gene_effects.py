"""`genes`: the meta-analysis of each gene."""

from pathlib import Path
from typing import Any

import pandas as pd

from ..harness.cohorts.folder import StudyFolder
from ..harness.errors import UserError
from ..harness.files import as_csv, write_together
from ..harness.results.gene_effects import MetaAnalysis
from ..reports.audit import audit_flags
from ..reports.genes import genes_page, genes_summary
from ..reports.page.blocks import Block, Page
from .cohorts import Cohorts, read
from .progress import note, progress_bar
from .showing import Shown


class GeneEffects(Shown):
    """Each gene's effect, pooled over the studies. It shows what `crossstudy genes` prints.

    Its figures are `volcano` and `forest`.
    """

    def __init__(self, cohorts: Cohorts, command: str = "crossstudy.genes()") -> None:
        self._cohorts, self._command = cohorts, command
        with progress_bar("Pooling each gene"):
            self._analysis = MetaAnalysis.of(cohorts())
        for sentence in audit_flags(cohorts.audit):
            note(f"Note: {sentence}")

    @property
    def table(self) -> pd.DataFrame:
        """A row for each gene, the smallest p first (genes.csv).

        gene, n_studies
            A study does not count where the gene is constant, or over 20% of its values are
            missing. A patient counts once in each class.
        effect, low, high, tau2, i2
            Hedges' g on limma's moderated standard deviation, or the log hazard ratio for one
            standard deviation, pooled with Paule and Mandel's random effects.
        p, fdr
            A normal test, which is liberal with a few studies that differ, and Benjamini and
            Hochberg's false discovery rate.
        survives, worst_fdr, worst_without
            Whether the gene keeps its direction and an FDR under 0.05 when each study is left out
            in turn; the highest of those rates; and the study whose absence gives it.
        """
        return self._analysis.table

    def by_study(self) -> pd.DataFrame:
        """Each gene's `effect` and its standard error in each study."""
        return self._analysis.by_study()

    def save(self, folder: str | Path, *, overwrite: bool = False) -> Path:
        """Write genes.csv and genes.html, as the command does."""
        folder, source = Path(folder).expanduser(), self._cohorts.source
        if isinstance(source, StudyFolder) and folder.resolve() == source.path.resolve():
            raise UserError(
                "out must not be the folder of studies: genes.csv would be read as a study."
            )
        contents = {folder / "genes.csv": as_csv(self.table), folder / "genes.html": self._html()}
        write_together(contents, overwrite, "Choose another out=, or add overwrite=true.")
        return folder

    def _summary(self) -> list[Block]:
        return genes_summary(self._analysis)

    def _page(self) -> Page:
        return genes_page(self._analysis, self._cohorts.audit, self._command)


def genes(
    data: Any, *, out: str | Path | None = None, overwrite: bool = False, **keys: Any
) -> GeneEffects:
    """Pool the effect of each gene that two studies or more measure. It is `crossstudy genes`.

    Parameters
    ----------
    data : Cohorts, or anything that `read` takes
        Of two classes, or of survival.
    out : str or Path
        A folder for genes.csv and genes.html. Without this, nothing is written.
    **keys
        Those of `read`.

    Examples
    --------
    >>> import numpy as np
    >>> from crossstudy.simulators import Crossover
    >>> collection = Crossover()(np.random.default_rng(0))
    >>> genes(collection).table["gene"][0] in collection.true_genes
    True
    """
    effects = GeneEffects(read(data, **keys))
    if out is not None:
        effects.save(out, overwrite=overwrite)
    return effects
