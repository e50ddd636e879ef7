# Kim and Sinha are centred by metabolite.
about: Colorectal cancer from the metabolites in stool; 3 studies
family: colorectal
licence: MIT (Borenstein lab)
citation:
  - Kim 2020, doi:10.1128/mBio.03186-19
  - Sinha 2016, doi:10.1371/journal.pone.0152126
  - Yachida 2019, doi:10.1038/s41591-019-0458-7
  - Compiled in https://github.com/borenstein-lab/microbiome-metabolome-curated-data

case: cancer
control: control
label_field: Study.Group
gene_column: HMDB
studies:
  Kim2020:
    platform: Kim2020.map.tsv
    case: Carcinoma
    control: Control
  Sinha2016:
    platform: Sinha2016.map.tsv
    case: '1'
    control: '0'
  Yachida2019:
    platform: Yachida2019.map.tsv
    case: [Stage_I_II, Stage_III_IV]
    control: Healthy

downloads:
  Kim2020.tsv:
    url: https://raw.githubusercontent.com/borenstein-lab/microbiome-metabolome-curated-data/89a519d8c832008fbc6e650453e83e2f04858d02/data/processed_data/KIM_ADENOMAS_2020/mtb.tsv
    sha256: 3173a610338b2821b20007d229954cae53babd301eab7ccbe4b02067f55d8d41
    size: 718635
  Kim2020.labels.tsv:
    url: https://raw.githubusercontent.com/borenstein-lab/microbiome-metabolome-curated-data/89a519d8c832008fbc6e650453e83e2f04858d02/data/processed_data/KIM_ADENOMAS_2020/metadata.tsv
    sha256: 059b2da66c850162460f962cb5027024f2f9e338fd5db14328341e71d1d0ac7e
    size: 60661
  Kim2020.map.tsv:
    url: https://raw.githubusercontent.com/borenstein-lab/microbiome-metabolome-curated-data/89a519d8c832008fbc6e650453e83e2f04858d02/data/processed_data/KIM_ADENOMAS_2020/mtb.map.tsv
    sha256: 44160404baf11e7f9139f842bda0881b595aef91c72e2c3bd852e050e7c06347
    size: 43645
  Sinha2016.tsv:
    url: https://raw.githubusercontent.com/borenstein-lab/microbiome-metabolome-curated-data/89a519d8c832008fbc6e650453e83e2f04858d02/data/processed_data/SINHA_CRC_2016/mtb.tsv
    sha256: 34c837a9f7326dd7f0ad42f9b93d6171b329d143f95877a0d41700112db964b6
    size: 867332
  Sinha2016.labels.tsv:
    url: https://raw.githubusercontent.com/borenstein-lab/microbiome-metabolome-curated-data/89a519d8c832008fbc6e650453e83e2f04858d02/data/processed_data/SINHA_CRC_2016/metadata.tsv
    sha256: b8d6e3183800bb3850949f72ae211569ffb58f07e357468f666b367ea8feb5d4
    size: 21967
  Sinha2016.map.tsv:
    url: https://raw.githubusercontent.com/borenstein-lab/microbiome-metabolome-curated-data/89a519d8c832008fbc6e650453e83e2f04858d02/data/processed_data/SINHA_CRC_2016/mtb.map.tsv
    sha256: 246a03fb4cdeb5f4c68407387d6cbfa18ee95ee51bbd0681604b120a68759d11
    size: 17811
  Yachida2019.tsv:
    url: https://raw.githubusercontent.com/borenstein-lab/microbiome-metabolome-curated-data/89a519d8c832008fbc6e650453e83e2f04858d02/data/processed_data/YACHIDA_CRC_2019/mtb.tsv
    sha256: b1fa4d0b2160c221d55ade9ba13303b76c52b85601b10f00e23d4effdc293fe2
    size: 937794
  Yachida2019.labels.tsv:
    url: https://raw.githubusercontent.com/borenstein-lab/microbiome-metabolome-curated-data/89a519d8c832008fbc6e650453e83e2f04858d02/data/processed_data/YACHIDA_CRC_2019/metadata.tsv
    sha256: aca580f5793223e218c627ee2d34fb5953ff1b1debd0ec44c6a5e7362b8ed7e4
    size: 81067
  Yachida2019.map.tsv:
    url: https://raw.githubusercontent.com/borenstein-lab/microbiome-metabolome-curated-data/89a519d8c832008fbc6e650453e83e2f04858d02/data/processed_data/YACHIDA_CRC_2019/mtb.map.tsv
    sha256: 9b3fa53c71cc96a162e9dd755c7c1b8ef92a5dab66ca7f317178b8de13b08c54
    size: 19974
