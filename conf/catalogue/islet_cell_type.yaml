# A sample is a cell, and its label was itself derived from expression.
about: Four types of pancreatic islet cell; 2 single-cell studies
family: islets
licence: GPL-3 (scClassify)
citation:
  - Wang et al. 2016, Diabetes
  - Xin et al. 2016, Cell Metabolism 24:608
  - Sampled in scClassify; Lin et al. 2020, doi:10.15252/msb.20199389

classes: [alpha, beta, delta, gamma]
studies:
  Wang2016:
    file: islets.rda
    object: exprsMat_wang_subset
    label_field: wang_cellTypes
  Xin2016:
    file: islets.rda
    object: exprsMat_xin_subset
    label_field: xin_cellTypes

downloads:
  islets.rda:
    url: https://raw.githubusercontent.com/bioc/scClassify/e2351079a6c1c6fb910c38b0c1d27bb39c9cfb60/data/scClassify_example.rda
    sha256: 70c52cd4bde15527fffc369ab36fe7724eb15e261bad17982812a15899fcfe94
    size: 1594255
