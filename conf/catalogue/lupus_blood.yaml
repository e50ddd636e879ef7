# The compilers drew 30 samples from each series, and may have chosen the genes with the labels.
about: Lupus or health from blood; 4 studies, arrays and RNA-seq
family: lupus
licence: GPL-2 (pathMED)
citation:
  - GEO series GSE65391, GSE61635, GSE72509 and GSE108497, going by their sample ids
  - Compiled in pathMED; Toro-Dominguez et al. 2022, doi:10.1093/bib/bbac332

case: Disease_sample
control: Healthy_sample
label_field: group
studies:
  GSE65391:
    file: refData.RData
    object: dataset1
  GSE61635:
    file: refData.RData
    object: dataset2
  GSE72509:
    file: refData.RData
    object: dataset3
  GSE108497:
    file: refData.RData
    object: dataset4

downloads:
  refData.RData:
    url: https://raw.githubusercontent.com/jordimartorell/pathMED/f5853fdb128740fe062ea445e00305aa899255b6/data/refData.RData
    sha256: 85f0e12b707c0614a7ea7dd97d69fb68000957fc8aaeadb892f810336eea5b02
    size: 971616
