"""The application: a function for each verb. Python and the commands both call these."""
