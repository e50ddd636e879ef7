# The model's genes that do not carry the outcome, in a simulation.
false_genes:
  _target_: crossstudy.harness.metrics.false_genes
  _partial_: true
