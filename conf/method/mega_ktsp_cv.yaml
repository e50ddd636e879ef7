# kTSP on the merged studies, with K by cross-validation.
mega_ktsp_cv:
  strategy: mega
  estimator:
    _target_: crossstudy.methods.KTSP
    k: cv
    cv: 5 # or loo, for leave-one-out error
    random_state: null
