"""The seven arms of Fig. S2, in the figure's order, and the two tasks."""

ARMS = {
    "mlp-transfer": "MLP, transferred",
    "untrained-evolution": "untrained S-GEM, evolutionary",
    "untrained-learning": "untrained S-GEM, learning",
    "sgem-evolution": "S-GEM, evolutionary transfer",
    "sgem-learning": "S-GEM, learning transfer",
    "sgem-direct": "S-GEM, trained on this task",
    "mlp-direct": "MLP, trained on this task",
}

MODEL_OF = {
    "mlp-transfer": "mlp",
    "untrained-evolution": "untrained",
    "untrained-learning": "untrained",
    "sgem-evolution": "sgem",
    "sgem-learning": "sgem",
    "sgem-direct": "sgem",
    "mlp-direct": "mlp",
}

# The digits are MNIST, and the shapes Fashion-MNIST or its stand-in.
OTHER_TASK = {"digits": "shapes", "shapes": "digits"}

# Each group trains one model on one task.
SOURCES = {f"{m}-from-{task}": (m, task) for m in ("mlp", "sgem") for task in OTHER_TASK}
MORE_GENES_SOURCES = {f"more-genes-from-{task}": task for task in OTHER_TASK}
