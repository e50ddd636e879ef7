# GSE1827 is log ratios. GSE5287 is advanced disease, treated with cisplatin.
about: Overall survival in bladder cancer; 2 array studies
family: bladder
licence: Artistic-2.0 (curatedBladderData)
citation:
  - Blaveri 2005 (PMID 15930339)
  - Als 2007 (PMID 17671123)
  - Curated in curatedBladderData; Ganzfried et al. 2013, doi:10.1093/database/bat013

time: days_to_death
event: vital_status

downloads:
  GSE1827.rda:
    url: https://raw.githubusercontent.com/bioc/curatedBladderData/ed80627b214fbfc534e9c3f383189e3b9fb1486e/data/GSE1827_eset.rda
    sha256: f35391382f1a4223d17271e00659b9945239ba965761a7abfe293a1c36330ef4
    size: 3377277
  GSE5287.rda:
    url: https://raw.githubusercontent.com/bioc/curatedBladderData/ed80627b214fbfc534e9c3f383189e3b9fb1486e/data/GSE5287_eset.rda
    sha256: 471159c7cfffaf8b51518e54ecf66a74186a4f2c67bdcb8238618f21a2149dae
    size: 3070468
