# Random-effects regression of the gain of one method, or family (a prefix), over another, across a sweep.
lme:
  _target_: crossstudy.harness.MixedModel
  family: ma_
  baseline: limma_
  metric: accuracy
  nested: n_studies
  determinants: null
