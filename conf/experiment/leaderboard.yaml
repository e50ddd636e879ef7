# @package _global_
# The main methods on the catalogue, which `crossstudy fetch all` downloads.
defaults:
  - override /data: suite
  - override /method:
      - recommended
      - recommended_cohort
      - panel
      - meta_ktsp
      - meta_tsp
      - mega_ktsp
      - single_ktsp
      - meta_score
      - rank_enet
      - rank_ridge
      - rank_logistic
      - ensemble_logistic
      - combat_ridge
      - mega_svm
      - mega_rf
      - majority
      - mas_o_menos
      - meta_cox
      - rank_cox

data:
  path: catalogue
  # The families that recommended, recommended_cohort and panel were chosen on.
  chosen_on: [bladder, breast, colorectal, leukaemia, lupus, prostate, tuberculosis]
