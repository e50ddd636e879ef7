# Relative abundances, most of them zero.
about: Colorectal cancer from the species in stool; 5 metagenomic studies
family: colorectal
licence: MIT (MMUPHin)
citation:
  - Feng 2015, Hannigan 2017, Vogtmann 2016, Yu 2015 and Zeller 2014
  - Compiled by Thomas et al. 2019, Nature Medicine 25:667, through curatedMetagenomicData

case: CRC
control: control
label_field: study_condition
study_field: studyID

downloads:
  stool.RData:
    url: https://raw.githubusercontent.com/bioc/MMUPHin/6b438ce4d66ca3c60208ee3304f630f64778de52/data/CRC_abd.RData
    sha256: c53afa466a19c58a8e682d3fc8e7f67dc79e4e425e1faab0fc2c11ffd8891124
    size: 567168
  stool.labels.RData:
    url: https://raw.githubusercontent.com/bioc/MMUPHin/6b438ce4d66ca3c60208ee3304f630f64778de52/data/CRC_meta.RData
    sha256: 6f98c83ee3cec23616b82f497fe4e06bcb57ab5a107ea9df86f8929f007ad0ee
    size: 25110
