# GSE1827 is log ratios.
about: Invasive or superficial bladder cancer; 4 array studies
family: bladder
licence: Artistic-2.0 (curatedBladderData)
citation:
  - Blaveri 2005 (PMID 15930339)
  - Smith 2012 (PMID 22586063)
  - Dyrskjot 2003 (PMID 12469123)
  - Stransky 2006 (PMID 17099711)
  - Curated in curatedBladderData; Ganzfried et al. 2013, doi:10.1093/database/bat013

case: invasive
control: superficial
label_field: summarystage

downloads:
  GSE1827.rda:
    url: https://raw.githubusercontent.com/bioc/curatedBladderData/ed80627b214fbfc534e9c3f383189e3b9fb1486e/data/GSE1827_eset.rda
    sha256: f35391382f1a4223d17271e00659b9945239ba965761a7abfe293a1c36330ef4
    size: 3377277
  GSE37317.rda:
    url: https://raw.githubusercontent.com/bioc/curatedBladderData/ed80627b214fbfc534e9c3f383189e3b9fb1486e/data/GSE37317_eset.rda
    sha256: 8a69dcbfae836aab683d05434104fb7fd4a6a6b942718afe33b2b576a7aa9cc6
    size: 2036468
  GSE89.rda:
    url: https://raw.githubusercontent.com/bioc/curatedBladderData/ed80627b214fbfc534e9c3f383189e3b9fb1486e/data/GSE89_eset.rda
    sha256: c4a674175bdbc20533d4ab32bce2bc2222b548f83b56c00d3263c5fc68cf805a
    size: 1678621
  PMID17099711.rda:
    url: https://raw.githubusercontent.com/bioc/curatedBladderData/ed80627b214fbfc534e9c3f383189e3b9fb1486e/data/PMID17099711.GPL8300_eset.rda
    sha256: 56c0e9459e73f2fe2aa4857b54712bf947b60548368c883f8e6d72a3024eddf8
    size: 2138782
