# @package _global_
# Kim, Lin and Tseng's simulation: both effects, 50 replicates, 24 methods.
defaults:
  - override /data: crossover
  - override /evaluator: [youden, accuracy, sensitivity, specificity, auc, pair_score, pair_score_drop]
  - override /method:
      - meta_ktsp
      - meta_tsp
      - meta_ktsp_weighted
      - meta_ktsp_fisher
      - meta_ktsp_stouffer
      - meta_ktsp_cv
      - mega_ktsp
      - mega_ktsp_cv
      - mega_tsp
      - mega_svm
      - mega_svm_radial
      - mega_rf
      - mega_lda
      - mega_cart
      - mega_knn
      - single_ktsp
      - single_ktsp_cv
      - single_tsp
      - single_svm
      - single_svm_radial
      - single_rf
      - single_lda
      - single_cart
      - single_knn

replicates: 50

hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data.effect: 0.8,1.0
