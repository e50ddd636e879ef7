# The genes were chosen with the outcomes of the patients in Glas.
about: Good or bad prognosis in breast cancer; 2 studies of MammaPrint's 70 genes
family: breast
licence: GPL-2 (switchBox)
citation:
  - Glas et al. 2006 and Buyse et al. 2006
  - Compiled by Marchionni et al. 2013, doi:10.1186/1471-2164-14-336
  - switchBox; Afsari et al. 2015, doi:10.1093/bioinformatics/btu622

case: good
control: bad

downloads:
  Glas.rda:
    url: https://raw.githubusercontent.com/bioc/switchBox/606e3de9a9a10804064ef71e9d5bbb138ed5ee3e/data/trainingData.rda
    sha256: a6a00068a482100bf226a6a888be4967cd0e46a54cbff21634731ba59544409a
    size: 43278
  Buyse.rda:
    url: https://raw.githubusercontent.com/bioc/switchBox/606e3de9a9a10804064ef71e9d5bbb138ed5ee3e/data/testingData.rda
    sha256: d69fbffed805dd24fed42108a14344653d1a92ccb28347386e229dad1413fb80
    size: 166720
