# Survival: standardised normal scores of all genes, each added or subtracted by its Cox sign.
mas_o_menos:
  strategy: meta
  preprocess:
    _target_: crossstudy.methods.NormalScores
  estimator:
    _target_: crossstudy.methods.MasOMenos
