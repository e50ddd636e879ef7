limma_lda: &significant_only
  estimator:
    selector:
      significant_only: true
limma_dlda: *significant_only
limma_scda: *significant_only
limma_rf: *significant_only
limma_tbb: *significant_only
limma_ridge: *significant_only
limma_lasso: *significant_only
limma_enet: *significant_only
limma_nnet: *significant_only
limma_svm: *significant_only
limma_knn: *significant_only
