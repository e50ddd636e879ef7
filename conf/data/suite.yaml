# Many collections in one run: each subfolder of data.path that has a studies.yaml.
_target_: crossstudy.harness.Suite
path: ???
collections: null # the names of those to use; by default all
