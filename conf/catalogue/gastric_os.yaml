# GSE62254 has only the genes of subtype signatures, and the subtypes are prognostic.
about: Overall survival in gastric cancer; 2 array studies
family: gastric
licence: GPL-3 (GCclassifier)
citation:
  - Cristescu et al. 2015, doi:10.1038/nm.3850
  - Oh et al. 2018, doi:10.1038/s41467-018-04179-8
  - Compiled in GCclassifier; Li et al. 2024, doi:10.1016/j.csbj.2024.01.010

time: OS.m
studies:
  GSE26901:
    event: Death (1=yes, 0=no)
  GSE62254:
    event: Death

downloads:
  GSE26901.rda:
    url: https://raw.githubusercontent.com/Ronlee12355/GCclassifier/f059c572367a7a5d7b0394b1520ff81398d2477c/data/GSE26901.rda
    sha256: c5f2dfdd3f8cfd907a810cd1dfc19d3d5bb1c6f5887f0446f61539ffcebb8f49
    size: 3569105
  GSE26901.labels.rda:
    url: https://raw.githubusercontent.com/Ronlee12355/GCclassifier/f059c572367a7a5d7b0394b1520ff81398d2477c/data/GSE26901_subtype.rda
    sha256: 2ec54164c71dbde276dc1953805831af1aa951ce0fcd1b8c00e68ca5fb74b8b5
    size: 1522
  GSE62254.rda:
    url: https://raw.githubusercontent.com/Ronlee12355/GCclassifier/f059c572367a7a5d7b0394b1520ff81398d2477c/data/GSE62254.rda
    sha256: 4d32766df7ddaf7be809c745292d523ccb794b06371b79e715a3bf10b66cd962
    size: 1490434
  GSE62254.labels.rda:
    url: https://raw.githubusercontent.com/Ronlee12355/GCclassifier/f059c572367a7a5d7b0394b1520ff81398d2477c/data/GSE62254_subtype.rda
    sha256: cacd28bd940641247d5cbdd0a0ce92ece2098d895d1a20caee19ff3a866f8e34
    size: 2830
