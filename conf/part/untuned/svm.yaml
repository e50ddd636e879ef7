_target_: crossstudy.methods.LinearSVM
