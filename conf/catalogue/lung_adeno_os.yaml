# The features are UniGene clusters. Garber is log ratios.
about: Overall survival in lung adenocarcinoma; 3 array studies
family: lung
licence: GPL-2 or later (lungExpression)
citation:
  - Bhattacharjee et al. 2001, PNAS 98:13790
  - Beer et al. 2002, Nature Medicine 8:816
  - Garber et al. 2001, PNAS 98:13784
  - Compiled by Parmigiani et al. 2004, Clinical Cancer Research 10:2922

time: surv.time
event: dead
studies:
  Beer2002:
    time: TIME..months.
    event: death

downloads:
  Bhattacharjee2001.rda:
    url: https://raw.githubusercontent.com/bioc/lungExpression/6571992d605e1c005e58eaeb42469451c033a466/data/harvard.rda
    sha256: db65f80aa7b3814ec4c3ee5f20dd5411e922e0896812cb548a5abb11f1ff2b42
    size: 3347453
  Beer2002.rda:
    url: https://raw.githubusercontent.com/bioc/lungExpression/6571992d605e1c005e58eaeb42469451c033a466/data/michigan.rda
    sha256: 352ff61203c53dd6a80691d6e87a39cd6e3491323d63c0a293f39cdee539e14d
    size: 2062051
  Garber2001.rda:
    url: https://raw.githubusercontent.com/bioc/lungExpression/6571992d605e1c005e58eaeb42469451c033a466/data/stanford.rda
    sha256: 8cf1891b398a6e6e720952a1f51f3c438d1e39cb2c153532720c69ec65d70e01
    size: 557722
