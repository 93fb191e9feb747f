"""Direct and genetically encoded perceptrons: their plain definition, and compiled training."""
