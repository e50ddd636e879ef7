# How far the gene pairs' mean score falls from the training studies to the left-out one.
pair_score_drop:
  _target_: crossstudy.harness.metrics.pair_score_drop
  _partial_: true
