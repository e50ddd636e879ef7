defaults:
  - _self_
  - data: files

out: null # outputs/FOLDER-genes
overwrite: false
