# The cohorts in data.path, resampled and given outcomes by a known model. Labels are as for data=files.
_target_: crossstudy.simulators.Plasmode
path: ???
case: null
control: null
classes: null
time: null
event: null
event_value: null
genes: null
n_samples: null # of each study; by default its real size
n_true: 20 # genes in a true model
effect: 2.0 # the log odds ratio or log hazard ratio for one SD of the true score; 0 is the null
# Each of these removes one way in which the studies differ.
same_batch: false
same_covariance: false
same_model: false
same_prevalence: false
