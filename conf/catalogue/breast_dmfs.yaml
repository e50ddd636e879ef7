# The package keeps only the genes of published signatures, some of which came from these cohorts.
# NKI is log ratios.
about: Time to distant metastasis in breast cancer; 2 array studies
family: breast
licence: Artistic-2.0 (genefu)
citation:
  - van de Vijver et al. 2002
  - Wang et al. 2005 (GSE2034) and Minn et al. 2007 (GSE5327)
  - Compiled in the Bioconductor package genefu

gene_column: NCBI.gene.symbol
time: t.dmfs
event: e.dmfs

downloads:
  NKI.rda:
    url: https://raw.githubusercontent.com/bioc/genefu/1ef27ec808243b898edd4e61d1a2436bb947d0b7/data/nkis.rda
    sha256: 795f7ca8248e60cdebf188427dd13f6c199ff1b260254fd3600b19dde2b5a41a
    size: 497040
  VDX.rda:
    url: https://raw.githubusercontent.com/bioc/genefu/1ef27ec808243b898edd4e61d1a2436bb947d0b7/data/vdxs.rda
    sha256: 92a22d4b2811f2cb40620ab20190d3287e9b8c91ce2f6b52de058c5267bd2fab
    size: 681072
