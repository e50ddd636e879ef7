# The squared error of probabilities that are calibrated on held-out training studies.
brier:
  _target_: crossstudy.harness.metrics.brier
  _partial_: true
