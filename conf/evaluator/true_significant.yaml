# The true genes that pass a selector's test, in a simulation.
true_significant:
  _target_: crossstudy.harness.metrics.true_significant
  _partial_: true
