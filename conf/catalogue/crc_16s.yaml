# Zeller's subjects are also in crc_microbiome_relab.
about: Colorectal cancer from the genera in stool; 6 studies of 16S rRNA
family: colorectal
licence: MIT (Sze and Schloss)
citation:
  - Ahn, Baxter, Flemer, Hale, Wang and Zeller, as compiled by Sze and Schloss 2018, mBio

case: cancer
control: control
label_field: disease
scale: counts

downloads:
  ahn.csv:
    url: https://raw.githubusercontent.com/SchlossLab/Sze_CRCMetaAnalysis_mBio_2018/7cdac28ababaa06fe11c2ad3e81f9cf24d51d269/data/process/ahn/ahn_genera_shared.csv
    sha256: b865bee1a667576a66cc292e7da5999b37cd3085b97dce43a95ab6ceeabbab63
    size: 96475
  ahn.labels.csv:
    url: https://raw.githubusercontent.com/SchlossLab/Sze_CRCMetaAnalysis_mBio_2018/7cdac28ababaa06fe11c2ad3e81f9cf24d51d269/data/process/tables/ahn_stool_alpha_raw_values.csv
    sha256: 7d18c462501d0eaf690ae8d1ad9d8ec64adfeabbee9280615b0cbe6887a9a2c0
    size: 17257
  baxter.csv:
    url: https://raw.githubusercontent.com/SchlossLab/Sze_CRCMetaAnalysis_mBio_2018/7cdac28ababaa06fe11c2ad3e81f9cf24d51d269/data/process/baxter/baxter_genera_shared.csv
    sha256: f8a76f92026d400683a2e67b9c450ad29cd1a390b567f10c8e874ece1852fd2b
    size: 361298
  baxter.labels.csv:
    url: https://raw.githubusercontent.com/SchlossLab/Sze_CRCMetaAnalysis_mBio_2018/7cdac28ababaa06fe11c2ad3e81f9cf24d51d269/data/process/tables/baxter_stool_alpha_raw_values.csv
    sha256: 3206c9a95deaae2c857532a5a61c7625e2a1ff3e8837d74ab03d50e74f58a008
    size: 40388
  flemer.csv:
    url: https://raw.githubusercontent.com/SchlossLab/Sze_CRCMetaAnalysis_mBio_2018/7cdac28ababaa06fe11c2ad3e81f9cf24d51d269/data/process/flemer/flemer_genera_shared.csv
    sha256: 0b7a006cdc9f6ba6f054e5c89b6e2ee1eaf2b1217d2115f94c933a097df6aee3
    size: 244086
  flemer.labels.csv:
    url: https://raw.githubusercontent.com/SchlossLab/Sze_CRCMetaAnalysis_mBio_2018/7cdac28ababaa06fe11c2ad3e81f9cf24d51d269/data/process/tables/flemer_stool_alpha_raw_values.csv
    sha256: 9835e10f2edef73dfdd301b367464972719ed35386b5fe608f66f4d9d480e656
    size: 6061
  hale.csv:
    url: https://raw.githubusercontent.com/SchlossLab/Sze_CRCMetaAnalysis_mBio_2018/7cdac28ababaa06fe11c2ad3e81f9cf24d51d269/data/process/hale/hale_genera_shared.csv
    sha256: e0265b79fd449036937c65e4d84a3f19c8adfe7153e5edb8bc8112ac0d8d03e6
    size: 346907
  hale.labels.csv:
    url: https://raw.githubusercontent.com/SchlossLab/Sze_CRCMetaAnalysis_mBio_2018/7cdac28ababaa06fe11c2ad3e81f9cf24d51d269/data/process/tables/hale_stool_alpha_raw_values.csv
    sha256: 38fa9eb0f6a75978068df02995c5cb0e4c9d13879cde09a743a7e3707db2a64d
    size: 50079
  wang.csv:
    url: https://raw.githubusercontent.com/SchlossLab/Sze_CRCMetaAnalysis_mBio_2018/7cdac28ababaa06fe11c2ad3e81f9cf24d51d269/data/process/wang/wang_genera_shared.csv
    sha256: 08e9b1d71be8d09cf2d4b3b9e88e4f71db8834bf9e0dc704607436417441ef09
    size: 52704
  wang.labels.csv:
    url: https://raw.githubusercontent.com/SchlossLab/Sze_CRCMetaAnalysis_mBio_2018/7cdac28ababaa06fe11c2ad3e81f9cf24d51d269/data/process/tables/wang_stool_alpha_raw_values.csv
    sha256: 3a9cbfa8992c13ab4eb6a9fd4619c1b41c461bc33ed790227c7564d422686442
    size: 6864
  zeller.csv:
    url: https://raw.githubusercontent.com/SchlossLab/Sze_CRCMetaAnalysis_mBio_2018/7cdac28ababaa06fe11c2ad3e81f9cf24d51d269/data/process/zeller/zeller_genera_shared.csv
    sha256: 6e500aad797373bd3e67d908500e122a73e759b395cc055c908c1c46a5c255a9
    size: 253011
  zeller.labels.csv:
    url: https://raw.githubusercontent.com/SchlossLab/Sze_CRCMetaAnalysis_mBio_2018/7cdac28ababaa06fe11c2ad3e81f9cf24d51d269/data/process/tables/zeller_stool_alpha_raw_values.csv
    sha256: 7f7d80f8300607b8a13d53278d9e558976190d135a3d31869b9bd4f276380086
    size: 10423
