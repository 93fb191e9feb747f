"""The experiments, in a folder for each family. An experiment's package declares its settings."""
