# The cell types differ between the studies.
about: AML or control cells; 6 small array studies
family: leukaemia
licence: GPL-2 or later (BLMA)
citation:
  - GEO series GSE14924, GSE17054, GSE33223, GSE42140, GSE57194 and GSE8023
  - Compiled in BLMA; Nguyen et al. 2016, Bioinformatics 32:409

case: AML
control: control
studies:
  GSE14924_CD4:
    case: d
    control: c
  GSE17054:
    case: d
    control: c
  GSE33223:
    case: d
    control: c
  GSE42140:
    case: d
    control: c
  GSE57194:
    case: d
    control: c
  GSE8023:
    case: d
    control: c

downloads:
  GSE14924_CD4.RData:
    url: https://raw.githubusercontent.com/bioc/BLMA/5a110737bc679afec4d563ed571040561b6fb609/inst/data/GSE14924_CD4.RData
    sha256: ffc7c8d0ab0b51db77def84730eda509b3661705fae62a8fe15303f112fb3e3e
    size: 590221
  GSE17054.RData:
    url: https://raw.githubusercontent.com/bioc/BLMA/5a110737bc679afec4d563ed571040561b6fb609/inst/data/GSE17054.RData
    sha256: 62ebcf08e6d539c23e2f8cf18ccb7ce0d44b3f2b5edd765ce602dcbb80da2ee5
    size: 322190
  GSE33223.RData:
    url: https://raw.githubusercontent.com/bioc/BLMA/5a110737bc679afec4d563ed571040561b6fb609/inst/data/GSE33223.RData
    sha256: 44a187efe0690ef1dc2523a0017404cc46d6eba4a9075a15f821f03cccae32c2
    size: 935187
  GSE42140.RData:
    url: https://raw.githubusercontent.com/bioc/BLMA/5a110737bc679afec4d563ed571040561b6fb609/inst/data/GSE42140.RData
    sha256: df8aec194c56fe8bdb2ec65496335d50b44fc9de25ac52c9aad7090b6c1dde40
    size: 956187
  GSE57194.RData:
    url: https://raw.githubusercontent.com/bioc/BLMA/5a110737bc679afec4d563ed571040561b6fb609/inst/data/GSE57194.RData
    sha256: 5c96f361806f1e19d858a0e337e2d06a4276f779da8a8128b15d01b423cf5abe
    size: 381775
  GSE8023.RData:
    url: https://raw.githubusercontent.com/bioc/BLMA/5a110737bc679afec4d563ed571040561b6fb609/inst/data/GSE8023.RData
    sha256: 19613ee9dcf6afdc4e2d7d1976cd3cb4974f25143185284c8ffb9034d24c4ab0
    size: 380552
