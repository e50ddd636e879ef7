# The compilers filtered the genes. These files are older than the licence of their repository.
about: Three genetic subtypes of AML; 3 array studies
family: leukaemia
licence: Apache-2.0 (metaOmics)
citation:
  - Verhaak 2009 (GSE6891), Balgobind 2011 (GSE17855) and Kohlmann 2008 (GSE13159)
  - Compiled in metaOmics, https://github.com/metaOmics/metaOmics

classes: [inv(16), t(15;17), t(8;21)]

downloads:
  Verhaak.csv:
    url: https://raw.githubusercontent.com/metaOmics/metaOmics/7626982219db4646c3c5ecf721a75d59914915e1/data/example/study1.csv
    sha256: 877e7a1c5d96f366b2a03a7f16d6444abf6e80f7b6fc3c78d3a2e356d142e8ff
    size: 1210015
  Verhaak.labels.csv:
    url: https://raw.githubusercontent.com/metaOmics/metaOmics/7626982219db4646c3c5ecf721a75d59914915e1/data/example/study1.label.csv
    sha256: 4eee92f54daccc76a466b02aad0a9506d4a284042ebd3f59266a9764d80cc148
    size: 1990
  Balgobind.csv:
    url: https://raw.githubusercontent.com/metaOmics/metaOmics/7626982219db4646c3c5ecf721a75d59914915e1/data/example/study2.csv
    sha256: baef71e19fa9cb2bbf3274bb1447e24ef395abece41dcbfa477f5ee24f281610
    size: 1008155
  Balgobind.labels.csv:
    url: https://raw.githubusercontent.com/metaOmics/metaOmics/7626982219db4646c3c5ecf721a75d59914915e1/data/example/study2.label.csv
    sha256: 4e586141bef0f90fd68282035dcbd1df7b4434213a0238af4ed62a7fa1d8b506
    size: 1658
  Kohlmann.csv:
    url: https://raw.githubusercontent.com/metaOmics/metaOmics/7626982219db4646c3c5ecf721a75d59914915e1/data/example/study3.csv
    sha256: e6c9500b1368d467ab9b0613dad9f7e63c7c3b66b7cea04329ee3342e2be58d4
    size: 2136116
  Kohlmann.labels.csv:
    url: https://raw.githubusercontent.com/metaOmics/metaOmics/7626982219db4646c3c5ecf721a75d59914915e1/data/example/study3.label.csv
    sha256: 281639b70d790c0174cbb85359ce37ee4b7340cfe685966c3ca82547a14221cf
    size: 2358
