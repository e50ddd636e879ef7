# Harrell's concordance between risk scores and survival times.
c_index:
  _target_: crossstudy.harness.metrics.c_index
  _partial_: true
