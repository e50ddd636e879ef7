# @package _global_
# novianti_cohorts, with only limma's significant genes, as in the paper.
defaults:
  - novianti_cohorts
  - /part/significant_limma@method
  - _self_
