# The package keeps the genes of one subtype signature, and rescales each within its study.
about: Overall survival in serous ovarian cancer; 12 array studies
family: ovarian
licence: Artistic-2.0 (consensusOV)
citation:
  - Compiled by Chen et al. 2018, doi:10.1158/1078-0432.CCR-18-0784

time: days_to_death
event: vital_status
gene_column: gene
studies:
  E.MTAB.386:
    file: consensusOV.rda
    object: E.MTAB.386
  GSE13876:
    file: consensusOV.rda
    object: GSE13876
  GSE14764:
    file: consensusOV.rda
    object: GSE14764
  GSE18520:
    file: consensusOV.rda
    object: GSE18520
  GSE26193:
    file: consensusOV.rda
    object: GSE26193
  GSE26712:
    file: consensusOV.rda
    object: GSE26712
  GSE32062:
    file: consensusOV.rda
    object: GSE32062
  GSE49997:
    file: consensusOV.rda
    object: GSE49997
  GSE51088:
    file: consensusOV.rda
    object: GSE51088
  GSE9891:
    file: consensusOV.rda
    object: GSE9891
  PMID17290060:
    file: consensusOV.rda
    object: PMID17290060
  TCGA:
    file: consensusOV.rda
    object: TCGA

downloads:
  consensusOV.rda:
    url: https://raw.githubusercontent.com/bioc/consensusOV/fcae035631737d281cf4d16b9725ccec6d0916e2/R/sysdata.rda
    sha256: 0681c5e7ad6e2854b455335414d5f1b00ce0d865276101d16cba4c5ea6944d54
    size: 2685068
