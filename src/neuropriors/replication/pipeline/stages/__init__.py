"""One module a stage, each with a `run` that reads inputs, calls an experiment and writes."""
