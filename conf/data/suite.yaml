# Many collections in one run: each subfolder of data.path that has a studies.yaml.
_target_: crossstudy.harness.Suite
path: ???
collections: null # the names of those to use; by default all
chosen_on: null # collections or families that methods were chosen on; they are ranked apart
