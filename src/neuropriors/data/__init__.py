"""A task's variables, and a recording that has been checked and labelled."""
