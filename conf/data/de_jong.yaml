# The simulation of Novianti et al.: one population cut into SET1, SET2 and SET3.
_target_: crossstudy.simulators.DeJong
n_samples: 50
delta: 0.5
rho: 0.5
n_studies: 5
n_genes: 1000
differential_share: 0.1
variance_rate: 0.5
