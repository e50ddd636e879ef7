# A linear score of the ranks of a few genes, which is all that a laboratory need measure.
panel:
  strategy: meta
  estimator:
    _target_: crossstudy.methods.GenePanel
    n_genes: 20
  survival:
    estimator:
      _target_: crossstudy.methods.SurvivalPanel
      n_genes: ${...estimator.n_genes}
