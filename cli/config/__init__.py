"""From a command line to objects. This is the only folder that imports Hydra."""
