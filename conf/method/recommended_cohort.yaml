# recommended, with its cut-off moved towards the unlabelled test cohort. The cohort must have both classes.
recommended_cohort:
  strategy: meta
  preprocess:
    _target_: crossstudy.methods.NormalScores
  estimator:
    _target_: crossstudy.methods.CohortLDA
