# @package _global_
# Chosen by the data's outcome. An experiment and the command line overrule it.
defaults:
  - override /method: [recommended, mas_o_menos, meta_cox, rank_cox]
  - override /evaluator: [c_index, log_hazard_ratio]
