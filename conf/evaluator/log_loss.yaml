# Minus the log of the true class's probability, calibrated on held-out training studies.
log_loss:
  _target_: crossstudy.harness.metrics.log_loss
  _partial_: true
