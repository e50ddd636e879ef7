# Heterogeneous, with strong genes of each study's own, which favours meta-analysis.
defaults: [heterogeneous, _self_]

n_genes: 200
specific_effect: 12
effect_spread: 0
