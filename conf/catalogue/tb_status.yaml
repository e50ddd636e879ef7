# GSE41055 is children.
about: Active, latent or no tuberculosis from blood; 4 studies
family: tuberculosis
licence: MIT (curatedTBData)
citation:
  - GEO series GSE107991, GSE19439, GSE41055 and GSE84076
  - Compiled in curatedTBData; Wang et al. 2023, doi:10.1101/2023.12.01.569442

classes:
  active_TB: PTB
  latent_TB: LTBI
  uninfected: [Control, Control (BCG-)]
label_field: TBStatus

downloads:
  GSE107991.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE107991_assay_curated.rda
    sha256: 98c78cb4c3bfd449e4e52e3b424601e8aa0e19d3888693b7a9c24ef2ddef8760
    size: 2429780
  GSE107991.labels.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE107991_column_data.rda
    sha256: 7049bc33f3fa6e2c61bd76c565c6071f2b0b9aa70db2861aed8c0d535919a76f
    size: 864
  GSE19439.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE19439_assay_curated.rda
    sha256: e646776f8e5247a227945c377e008416c2caa02da72f28965b947a18bf2ca69e
    size: 3639148
  GSE19439.labels.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE19439_column_data.rda
    sha256: 07e1c460a53526bb04f93a87d96c8614d2477ad0c8285a823979e5bb1dc50f06
    size: 1448
  GSE41055.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE41055_assay_curated.rda
    sha256: f4138bdc71bbc63cc7237a6af549b59860108e788e26bf7847c3de76a6545427
    size: 3338772
  GSE41055.labels.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE41055_column_data.rda
    sha256: 2a4223f522a69de12cde64f28976daa4b2e8eba67045c2fc4cbab0b7ff07400b
    size: 1064
  GSE84076.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE84076_assay_curated.rda
    sha256: 0114f1a3d8b6426ffe7ca8c598a668c4654924384455a37743cbeca3c776e572
    size: 2387304
  GSE84076.labels.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE84076_column_data.rda
    sha256: 293302a060d545ce31a8ed21596c777e83542138ee39c2251e4265c12fc15c2f
    size: 752
