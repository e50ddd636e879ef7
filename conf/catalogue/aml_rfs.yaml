# The package keeps 320 genes, and does not say how they were chosen.
about: Time to relapse or death in AML; 2 RNA-seq studies
family: leukaemia
licence: MIT (hdcuremodels)
citation:
  - Archer et al. 2024, doi:10.1186/s13045-024-01553-6

time: cryr
event: relapse.death

downloads:
  training.rda:
    url: https://raw.githubusercontent.com/cran/hdcuremodels/44337bfec4ebaaf7a83aac5262b0a9e1cb8bf17c/data/amltrain.rda
    sha256: 4f574596964b3939bf77dd6707108c8b57c21cdb17e422179bd1c5a86a9838c2
    size: 742696
  test.rda:
    url: https://raw.githubusercontent.com/cran/hdcuremodels/44337bfec4ebaaf7a83aac5262b0a9e1cb8bf17c/data/amltest.rda
    sha256: 2e786f6e5689fee2bfbc17f6085087bc41745b52e1108cdde62715e8d205d783
    size: 99339
