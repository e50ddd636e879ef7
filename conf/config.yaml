defaults:
  - _self_
  - data: crossover
  - protocol: leave_one_study_out
  - method:
      [recommended, meta_ktsp, meta_tsp, mega_ktsp, mega_svm, mega_svm_radial, single_ktsp, single_svm]
  - evaluator: [youden, accuracy, sensitivity, specificity, auc]
  - defaults_for: null # other outcomes have other default methods and evaluators
  - experiment: null
  - override hydra/hydra_logging: none # The command says what it does in its own words.

replicates: null # 10 of a simulator, 1 of fixed data
first_replicate: 0
seed: 0
nulls: 0 # times to permute the labels within each study and fit everything again, for a p-value
published: null # signatures to set the methods against: files of gene,weight, or from `fit`
random_signatures: 0 # random sets of genes to set each method against, such as 1000
common_random_numbers: false # whether a simulator's scenarios draw the same random numbers
gene_filter: false # true keeps 3,000 informative genes; a number keeps that many
baseline: null # for paired differences: meta_ktsp, or else the first method
name: null # of the MLflow experiment: the experiment's, or else the data's
out: null # outputs/NAME
overwrite: false # whether this may replace a report of other data
time_limit: null # seconds, after which a fit is stopped and recorded as failed
n_jobs: -1 # worker processes: all cores, or under a launcher one for each job
