"""Neurons recorded on the trials of a task: loading them, and scoring them."""
