# @package _global_
# Chosen by the data's outcome. An experiment and the command line overrule it.
defaults:
  - override /method: [recommended, meta_ktsp, rank_ridge, rank_rf]
  - override /evaluator: [balanced_accuracy, accuracy, youden, auc]
