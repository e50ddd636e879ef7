# Survival: a ridge Cox model on within-sample ranks, stratified by study.
rank_cox:
  strategy: meta
  preprocess:
    _target_: crossstudy.methods.WithinSampleRanks
  estimator:
    _target_: crossstudy.methods.RidgeCox
    random_state: null
