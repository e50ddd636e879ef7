# Radial SVM at the defaults of R's e1071, on each study alone.
defaults:
  - /part/untuned/svm_radial@single_svm_radial.estimator
  - _self_

single_svm_radial:
  strategy: single
