# The package keeps 400 genes. Its second study has only three embryonic samples.
about: Induced or embryonic stem cells; 3 array studies
family: stem_cells
licence: GPL-2 or later (mixOmics)
citation:
  - Rohart et al. 2017, BMC Bioinformatics 18:128

case: hiPS
control: hESC
label_field: celltype
study_field: study
exclude: {study: '2'}

downloads:
  stemcells.rda:
    url: https://raw.githubusercontent.com/cran/mixOmics/afb4ed352bd4e2e2ce8c072793e7de9943cda67f/data/stemcells.rda
    sha256: 03e1f54a996e928b6a84ceddb583bd0d6bae67d17af624f86eecc761ccfeff76
    size: 349492
