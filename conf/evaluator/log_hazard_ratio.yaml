# The log hazard ratio for one standard deviation of the risk score.
log_hazard_ratio:
  _target_: crossstudy.harness.metrics.log_hazard_ratio
  _partial_: true
