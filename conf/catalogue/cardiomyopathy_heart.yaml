# The features are the probes that the two arrays share.
about: Dilated cardiomyopathy or a healthy heart; 2 small array studies
family: cardiomyopathy
licence: GPL-2 (KEGGdzPathwaysGEO, KEGGandMetacoreDzPathwaysGEO)
citation:
  - GEO series GSE1145 and GSE3585 (PMID 17045896)

case: DCM
control: control
label_field: Group
studies:
  GSE1145:
    case: d
    control: c
  GSE3585:
    case: d
    control: c

downloads:
  GSE1145.rda:
    url: https://raw.githubusercontent.com/bioc/KEGGandMetacoreDzPathwaysGEO/6fb99b85835bdd4a222503616f270307e8d3c4ef/data/GSE1145.rda
    sha256: 0280c5414fa4eaec0615edc9e2d778106a4381bdc831a098dec201b178d95d57
    size: 3246624
  GSE3585.rda:
    url: https://raw.githubusercontent.com/bioc/KEGGdzPathwaysGEO/4e8f0d52f068a91fc65f985d7df9d91ac814767d/data/GSE3585.rda
    sha256: c4c09e9196d0be773353bf992c82d7aba280fd3b1477bf56d957dc48902cfd41
    size: 2125271
