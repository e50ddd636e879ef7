# TCGA is raw counts. SCAN-B is log FPKM to one decimal, so it has many ties.
about: Oestrogen receptor status in breast cancer; 2 RNA-seq studies
family: breast
licence: MIT (PathAnalyser); LGPL-3 (cosinet)
citation:
  - The Cancer Genome Atlas, as sampled in the R package PathAnalyser
  - SCAN-B (GSE96058), as sampled in the R package cosinet

case: ER_pos
control: ER_neg
studies:
  SCANB:
    label_field: er_status
    case: '1'
    control: '0'
  TCGA:
    label_field: ER
    case: Positive
    control: Negative

downloads:
  SCANB.rda:
    url: https://raw.githubusercontent.com/LanyingWei/cosinet/842601cd35ad4ef6a9a6a35db6e08bd66d264155/data/exprBC.rda
    sha256: ac5238c37532c5aebb6d26a5d558a1aa4d5f96c2c427611ff7eee605bb12f53c
    size: 3741182
  SCANB.labels.rda:
    url: https://raw.githubusercontent.com/LanyingWei/cosinet/842601cd35ad4ef6a9a6a35db6e08bd66d264155/data/samplesBC.rda
    sha256: f8f8758a70908221633413d29294579588ff6e4abcc97287df0f2d055745d814
    size: 4251
  TCGA.rda:
    url: https://raw.githubusercontent.com/ozlemkaradeniz/PathAnalyser/bc131d703c770c1150a570d383bb358c1a30e4d2/data/ER_TCGA_RNAseq.rda
    sha256: 7f8924df31f74703548ff39a86203e52010fd5b4748726b1fff8fb129b279289
    size: 2056056
  TCGA.labels.txt:
    url: https://raw.githubusercontent.com/ozlemkaradeniz/PathAnalyser/bc131d703c770c1150a570d383bb358c1a30e4d2/inst/extdata/Sample_labels.txt
    sha256: 92353b73a812dd70943025256451f2962313a23e0820edd4401e6567be63f71f
    size: 35957
