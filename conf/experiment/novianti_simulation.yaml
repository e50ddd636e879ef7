# @package _global_
# Novianti et al.'s simulation: 9 scenarios × 10 sizes of SET1 × 22 methods, and the mixed model.
defaults:
  - override /data: de_jong
  - override /protocol: fixed_roles
  - override /evaluator:
      - accuracy
      - youden
      - sensitivity
      - specificity
      - auc
      - true_genes
      - false_genes
      - true_significant
      - false_significant
      - lme
  - override /method:
      - ma_lda
      - ma_dlda
      - ma_scda
      - ma_rf
      - ma_tbb
      - ma_ridge
      - ma_lasso
      - ma_enet
      - ma_nnet
      - ma_svm
      - ma_knn
      - limma_lda
      - limma_dlda
      - limma_scda
      - limma_rf
      - limma_tbb
      - limma_ridge
      - limma_lasso
      - limma_enet
      - limma_nnet
      - limma_svm
      - limma_knn

replicates: 1

protocol:
  internal_validation: 0.3333

data:
  # Each delta has its rho. data.rho=0.25,0.5,0.75 crosses them instead.
  rho: ${lookup:${data.delta},[0.1,0.5,0.75],[0.75,0.5,0.25]}

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data.n_samples: 50,100,150
      data.delta: 0.1,0.5,0.75
      data.n_studies: range(5,55,5)
