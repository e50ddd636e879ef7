# A few genes that a lab can measure alone, on any increasing scale.
panel:
  strategy: meta
  estimator:
    _target_: crossstudy.methods.GenePanel
    n_genes: 20
