_target_: crossstudy.methods.RadialSVM
