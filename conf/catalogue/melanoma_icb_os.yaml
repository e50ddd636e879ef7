# Van Allen and Nathanson had anti-CTLA-4, and the others anti-PD-1.
about: Overall survival in melanoma after checkpoint blockade; 6 RNA-seq studies
family: melanoma
licence: MIT or GPL-3 (PredictioR states both)
citation:
  - Gide, Hugo, Liu, Nathanson, Riaz and Van Allen, as compiled in PredictioR
  - Bareche et al. 2022 (PMID 36055464)
  - Mammoliti et al. 2021 (PMID 34608132)

time: survival_time_os
event: event_occurred_os
studies:
  Gide:
    file: [Gide_F.rda, Gide_M.rda]
  Liu:
    file: [Liu_F.rda, Liu_M.rda]

downloads:
  Gide_F.rda:
    url: https://raw.githubusercontent.com/bhklab/PredictioR/61ca6008203499bd304d82e3bd02272941ee57ea/data/ICB/sex/ICB_Gide__Melanoma__PD-%28L%291__F.rda
    sha256: eb5538b0e389a68457cbdc6a485df41a939984b0daadc94d1f0ef893eb40a631
    size: 2635938
  Gide_M.rda:
    url: https://raw.githubusercontent.com/bhklab/PredictioR/61ca6008203499bd304d82e3bd02272941ee57ea/data/ICB/sex/ICB_Gide__Melanoma__PD-%28L%291__M.rda
    sha256: bf3dbe44a2c009ac5ede75158e38b8dfeb4f8bd6edc14a05416e20e1dc95385f
    size: 4186283
  Liu_F.rda:
    url: https://raw.githubusercontent.com/bhklab/PredictioR/61ca6008203499bd304d82e3bd02272941ee57ea/data/ICB/sex/ICB_Liu__Melanoma__PD-%28L%291__F.rda
    sha256: d4460afaf04dcacc07e8b3a1d5215623142308508b32a19c7f80f26d320b3f91
    size: 2450826
  Liu_M.rda:
    url: https://raw.githubusercontent.com/bhklab/PredictioR/61ca6008203499bd304d82e3bd02272941ee57ea/data/ICB/sex/ICB_Liu__Melanoma__PD-%28L%291__M.rda
    sha256: b20a337b1a5b089f88c9b035c8b7517ea4f06768d43b90d9cc6c47ee018fa1cc
    size: 3309211
  Hugo.rda:
    url: https://raw.githubusercontent.com/bhklab/PredictioR/9316508844347eccccf7e6a49c5f336907f01f5b/data/ICB_Hugo.rda
    sha256: 5b6d540eeda1c89647f594ce0e1c3aadeac285e32bce5430736535a1573779a3
    size: 4141459
  Riaz.rda:
    url: https://raw.githubusercontent.com/bhklab/PredictioR/6fb416e13957f01904cca1c968c6a5ee8b735904/data/ICB/ICB_Riaz__Melanoma__PD-%28L%291.rda
    sha256: dd45ae7be6e901120342f9ce16b4493a751c69050057089567dbf5209ae7b532
    size: 3641624
  VanAllen.rda:
    url: https://raw.githubusercontent.com/bhklab/PredictioR/6fb416e13957f01904cca1c968c6a5ee8b735904/data/ICB/ICB_Van_Allen__Melanoma__CTLA4.rda
    sha256: 8049317362a02693a9b922ef86ccebbc4eb93d51a2a5bbe02a1cc1d9659b909e
    size: 3867060
  Nathanson.rda:
    url: https://raw.githubusercontent.com/bhklab/PredictioR/6fb416e13957f01904cca1c968c6a5ee8b735904/data/ICB/ICB_Nathanson__Melanoma__CTLA4.rda
    sha256: 825f9f7b59c5c4f484a5f4795242723ff07c378f5c2f4127a543d67486bb6ccb
    size: 3694334
