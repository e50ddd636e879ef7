# kTSP on each study alone, with K by cross-validation.
single_ktsp_cv:
  strategy: single
  estimator:
    _target_: crossstudy.methods.KTSP
    k: cv
    cv: 5 # or loo, for leave-one-out error
    random_state: null
