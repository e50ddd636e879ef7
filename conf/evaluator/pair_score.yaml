# The mean score of a model's gene pairs in the left-out study.
pair_score:
  _target_: crossstudy.harness.metrics.pair_score
  _partial_: true
