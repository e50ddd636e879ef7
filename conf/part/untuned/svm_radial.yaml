# The defaults of R's e1071: scaled genes, gamma = 1 / genes, cost 1.
_target_: sklearn.pipeline.make_pipeline
_args_:
  - _target_: sklearn.preprocessing.StandardScaler
  - _target_: sklearn.svm.SVC
    kernel: rbf
    gamma: auto
    C: 1.0
