"""A task's variables, and a recording that is checked and labelled."""
