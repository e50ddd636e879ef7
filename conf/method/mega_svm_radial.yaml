# Radial SVM at the defaults of R's e1071, on the merged studies.
defaults:
  - /part/untuned/svm_radial@mega_svm_radial.estimator
  - _self_

mega_svm_radial:
  strategy: mega
