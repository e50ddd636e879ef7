# A good first choice for your own cohorts: a linear score of ranks, from the differences that replicate across studies.
recommended:
  strategy: meta
  preprocess:
    _target_: crossstudy.methods.NormalScores
  estimator:
    _target_: crossstudy.methods.CrossStudyLDA
  several_classes:
    estimator:
      _target_: crossstudy.methods.ByPairsOfClasses
      estimator:
        _target_: crossstudy.methods.CrossStudyLDA
  survival:
    estimator:
      _target_: crossstudy.methods.CrossStudyCox
