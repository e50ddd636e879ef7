"""From what was asked for to configs and objects. This is the only folder that imports Hydra."""
