# Tomlins is log ratios.
about: Prostate tumour or normal tissue; 4 array studies
family: prostate
licence: Apache-2.0 (metaOmics)
citation:
  - Welsh 2001, Varambally 2005, Nanni 2006 and Tomlins 2006
  - Compiled in metaOmics, https://github.com/metaOmics/metaOmics

case: tumor
control: normal
studies:
  Nanni:
    case: '1'
    control: '0'
  Tomlins:
    case: '1'
    control: '0'
  Varambally:
    case: '1'
    control: '0'
  Welsh:
    case: '1'
    control: '0'

downloads:
  Welsh.csv:
    url: https://raw.githubusercontent.com/metaOmics/metaOmics/d066250e209ac4b0f3601e0b6ded2a08754e8df6/data/example/prostate/study1.csv
    sha256: eae52f711fe4507a47fe8692a8f65c9d683e784238b9613b5bbcf1369694e16e
    size: 1550690
  Welsh.labels.csv:
    url: https://raw.githubusercontent.com/metaOmics/metaOmics/d066250e209ac4b0f3601e0b6ded2a08754e8df6/data/example/prostate/study1.label.csv
    sha256: 4a4eebed14672c93e3b3ea633782d5be698535efcb8fdd08ddb39d0cf028a50e
    size: 274
  Varambally.csv:
    url: https://raw.githubusercontent.com/metaOmics/metaOmics/d066250e209ac4b0f3601e0b6ded2a08754e8df6/data/example/prostate/study4.csv
    sha256: a8a1c102aba5e8515a073aec53750adc6acd001c5fad252ca4734d750a6a0e45
    size: 1496161
  Varambally.labels.csv:
    url: https://raw.githubusercontent.com/metaOmics/metaOmics/d066250e209ac4b0f3601e0b6ded2a08754e8df6/data/example/prostate/study4.label.csv
    sha256: 8fa675aed7638ca326f4018fd6cbd7699eba1c22ea9e8501f98adf3c73ffc5f5
    size: 106
  Nanni.csv:
    url: https://raw.githubusercontent.com/metaOmics/metaOmics/d066250e209ac4b0f3601e0b6ded2a08754e8df6/data/example/prostate/study7.csv
    sha256: 65531fa8e584072012e70c955a8b144c48e220f96f27afce9cbac213392fa8e8
    size: 1987168
  Nanni.labels.csv:
    url: https://raw.githubusercontent.com/metaOmics/metaOmics/d066250e209ac4b0f3601e0b6ded2a08754e8df6/data/example/prostate/study7.label.csv
    sha256: 5cf3d236ce52c7557d8b91f31726d2e1d76273fd9bd5a95cf6173727d7b1b242
    size: 242
  Tomlins.csv:
    url: https://raw.githubusercontent.com/metaOmics/metaOmics/d066250e209ac4b0f3601e0b6ded2a08754e8df6/data/example/prostate/study8.csv
    sha256: ec65ed3c792ce6ee99426fc19b838ece8b798f00791f9173165a70df9656420f
    size: 3000623
  Tomlins.labels.csv:
    url: https://raw.githubusercontent.com/metaOmics/metaOmics/d066250e209ac4b0f3601e0b6ded2a08754e8df6/data/example/prostate/study8.label.csv
    sha256: caa8e13edc82ba2692d520ab40e8a25fab4dd48623c97f86983f330c520ab212
    size: 458
