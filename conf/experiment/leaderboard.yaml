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
  # What recommended, recommended_cohort and panel were chosen on. No survival time took part.
  # Each stands for all of its family's collections with the same outcome.
  chosen_on:
    - aml
    - bladder_invasive
    - breast_er_array
    - crc_16s
    - lupus_blood
    - prostate
    - tb_active_latent
    - aml_subtype3
    - breast_grade
    - islet_cell_type
    - tb_status
