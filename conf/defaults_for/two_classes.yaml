# @package _global_
# Chosen by the data's outcome. The lists in config.yaml are those for two classes.
