# Heterogeneous, with large, very unequal studies whose effects vary, which favours ensembles.
defaults: [heterogeneous, _self_]

n_studies: 8
n_genes: 30
n_samples: 300
n_true: 20
effect_spread: 2
n_specific: 0
batch_shift: 0
batch_scale: 0
size_spread: 1.5
correlation: 0
