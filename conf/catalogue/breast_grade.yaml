# The package keeps only the genes of published signatures, some of which came from these cohorts.
# NKI is log ratios.
about: Three grades of breast cancer; 2 array studies
family: breast
licence: Artistic-2.0 (genefu)
citation:
  - International Genomics Consortium, expO (GSE2109)
  - van de Vijver et al. 2002
  - Compiled in the Bioconductor package genefu

gene_column: NCBI.gene.symbol
classes: {G1: '1', G2: '2', G3: '3'}
label_field: grade

downloads:
  EXPO.rda:
    url: https://raw.githubusercontent.com/bioc/genefu/1ef27ec808243b898edd4e61d1a2436bb947d0b7/data/expos.rda
    sha256: 5da68919b465bba817ad7896b1bf0ac75f6e89073ce4c89bcc94451f3238b369
    size: 2676608
  NKI.rda:
    url: https://raw.githubusercontent.com/bioc/genefu/1ef27ec808243b898edd4e61d1a2436bb947d0b7/data/nkis.rda
    sha256: 795f7ca8248e60cdebf188427dd13f6c199ff1b260254fd3600b19dde2b5a41a
    size: 497040
