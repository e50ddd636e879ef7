# The model's genes that truly carry the outcome, in a simulation.
true_genes:
  _target_: crossstudy.harness.metrics.true_genes
  _partial_: true
