"""Linear RNNs that fit a task, stay nonnegative and spend the least energy."""
