# @package _global_
# Novianti et al.'s rotation of SET1, SET2 and SET3 with all 22 methods, on your data.path.
defaults:
  - override /data: files
  - override /evaluator: [accuracy, youden, sensitivity, specificity, auc]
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
      - majority # It ranks by accuracy, which naming the larger class can win.

protocol:
  internal_validation: 0.3333
