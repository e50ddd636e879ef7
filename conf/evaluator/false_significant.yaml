# The false genes that pass a selector's test, in a simulation.
false_significant:
  _target_: crossstudy.harness.metrics.false_significant
  _partial_: true
