# @package _global_
# novianti_simulation, with only limma's significant genes, as in the paper.
defaults:
  - novianti_simulation
  - /part/significant_limma@method
  - _self_
