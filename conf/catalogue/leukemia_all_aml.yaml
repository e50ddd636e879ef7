# Both come from one laboratory, and may share patients. Golub's probes are mapped with the gene
# annotation of another study on the same array.
about: AML or ALL; 2 array studies
family: leukaemia
licence: LGPL (golubEsets); BSD-3-Clause (GSEApy); Artistic-2.0 (curatedBladderData)
citation:
  - Golub et al. 1999 (PMID 10521349)
  - Armstrong et al. 2002, as kept by GSEApy; Fang et al. 2022, doi:10.1093/bioinformatics/btac757

case: AML
control: ALL
studies:
  Golub1999:
    label_field: ALL.AML
    platform: hu6800.rda
    gene_column: gene

downloads:
  Golub1999.rda:
    url: https://raw.githubusercontent.com/bioc/golubEsets/cc2a249fbbb9d92d5965887eea1d7359f353fbb5/data/Golub_Merge.rda
    sha256: fe11232d54ef7f10da74757f2d10c9ec9d4d85ea1bd2e21ffbbbdca37a951a34
    size: 1623944
  hu6800.rda:
    url: https://raw.githubusercontent.com/bioc/curatedBladderData/ed80627b214fbfc534e9c3f383189e3b9fb1486e/data/GSE89_eset.rda
    sha256: c4a674175bdbc20533d4ab32bce2bc2222b548f83b56c00d3263c5fc68cf805a
    size: 1678621
  Armstrong2002.gct:
    url: https://raw.githubusercontent.com/zqfang/GSEApy/08cb2b689def365f7dee1f5da50c49d3a149cf5a/tests/extdata/Leukemia_hgu95av2.trim.gct
    sha256: 26c8c1e8f71a9956748124c9c1f81bde3d4aaea5162a795e9df05f4dd3234fc4
    size: 2869334
  Armstrong2002.cls:
    url: https://raw.githubusercontent.com/zqfang/GSEApy/08cb2b689def365f7dee1f5da50c49d3a149cf5a/tests/extdata/Leukemia.cls
    sha256: 87831b330868d7461e9ecd203cdab9bb7daeff382b3c8f90583064549168cd58
    size: 212
