# Batch effects, varying and study-specific effects, unequal studies. effect=0 is the null.
_target_: crossstudy.simulators.Heterogeneous
n_studies: 5
n_genes: 500
n_samples: 80
n_true: 30
effect: 0.5
effect_spread: 0.5
n_specific: 10
specific_effect: 2.0
batch_shift: 0.5
batch_scale: 0.2
size_spread: 0.4
prevalence_spread: 0.5
distortion: 0.3
baseline_spread: 1.5
correlation: 0.3
module_size: 20
outcome: classes # or survival
n_classes: 2
censoring: 0.4
hazard_ratio: 3.0
