# The share of a model's pairs or genes that a bootstrap chooses again. Each bootstrap is a refit.
robustness:
  _target_: crossstudy.harness.metrics.robustness
  bootstraps: 50
