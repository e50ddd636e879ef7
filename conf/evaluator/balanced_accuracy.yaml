# Each class's share of right calls, averaged over the classes.
balanced_accuracy:
  _target_: crossstudy.harness.metrics.balanced_accuracy
  _partial_: true
