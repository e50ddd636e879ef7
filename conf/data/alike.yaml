# Heterogeneous, with small studies that hardly differ, which favours merging.
defaults: [heterogeneous, _self_]

n_genes: 100
n_samples: 24
effect: 0.4
effect_spread: 0
n_specific: 0
batch_shift: 0.1
correlation: 0.7
