# Survival: the best genes of a random-effects meta-analysis, weighted by their Cox coefficients.
meta_cox:
  strategy: meta
  preprocess:
    _target_: crossstudy.methods.NormalScores
  estimator:
    _target_: crossstudy.methods.MetaCox
    n_genes: 200
