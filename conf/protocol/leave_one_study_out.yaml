# Test on each study in turn, training on the others.
_target_: crossstudy.harness.LeaveOneStudyOut
internal_validation: 0
cv_folds: 0
n_train: null # train on only this many of the other studies
