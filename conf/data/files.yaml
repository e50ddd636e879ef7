# Your own cohorts: data.path=FOLDER, with data.case=LABEL, or data.classes, or data.time and data.event.
_target_: crossstudy.harness.StudyFolder
path: ???
case: null
control: null # `rest` means all the other labels
classes: null # three or more
time: null
event: null
event_value: null # the value that means the event happened, where the coding is unusual
covariates: null # clinical columns to set the methods against, such as [age,stage]
subgroups: null # a clinical column, within whose levels the methods are judged
test_only: null # studies that are never trained on, and that do not cut the others' genes
without: null # studies to leave out
genes: null # the candidate genes, a file of them, or a signature's file
