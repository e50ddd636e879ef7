# PTB is active pulmonary disease, and LTBI latent infection. GSE41055 is children. Those of
# GSE112104 who fell ill later are left out.
about: Active or latent tuberculosis from blood; 7 studies, arrays and RNA-seq
family: tuberculosis
licence: MIT (curatedTBData)
citation:
  - GEO series GSE101705, GSE107991, GSE107992, GSE112104, GSE19439, GSE41055 and GSE84076
  - Compiled in curatedTBData; Wang et al. 2023, doi:10.1101/2023.12.01.569442

case: PTB
control: LTBI
label_field: TBStatus
studies:
  GSE112104:
    exclude: {Progression: Positive}

downloads:
  GSE101705.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE101705_assay_curated.rda
    sha256: 65421c2e9f8776ab5872ed06046d0ca985edee4ac947cc9f41bfe19a4d675b61
    size: 2036408
  GSE101705.labels.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE101705_column_data.rda
    sha256: 3b4b11ad2826fd8f6a29ffd51276cd0543a9c116670c2a139aa25920b84de7a6
    size: 664
  GSE107991.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE107991_assay_curated.rda
    sha256: 98c78cb4c3bfd449e4e52e3b424601e8aa0e19d3888693b7a9c24ef2ddef8760
    size: 2429780
  GSE107991.labels.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE107991_column_data.rda
    sha256: 7049bc33f3fa6e2c61bd76c565c6071f2b0b9aa70db2861aed8c0d535919a76f
    size: 864
  GSE107992.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE107992_assay_curated.rda
    sha256: dbc51ba407b1e9c54e9571c8049e535ef5132287a18b52dd301213cf57c10fc3
    size: 2299112
  GSE107992.labels.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE107992_column_data.rda
    sha256: c3ce34a64673e4387367aa059c27236cdd1b5118a8944cbbe72b22259bfdb959
    size: 780
  GSE112104.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE112104_assay_curated.rda
    sha256: 26238dcf21a9dfa0212f41b5e66acfce00325d8a49b83a4dcfec42fb2dcee463
    size: 1912480
  GSE112104.labels.rda:
    url: https://raw.githubusercontent.com/wejlab/curatedTBData/974a553402088ff0c67f53372666d8d95d50f0b9/data/GSE112104_column_data.rda
    sha256: 312512f66861c4c9093bd10aa0d9b99749032e4df506d0df78399813243d69cb
    size: 932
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
