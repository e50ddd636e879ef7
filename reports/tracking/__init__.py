"""Runs in MLflow. This is the only folder that imports it."""
