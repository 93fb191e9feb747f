"""Recordings that could mislead a score, each with the score that it should get."""

from dataclasses import replace
from functools import partial

from neuropriors.replication.experiments.calibration import simulation as steps
from neuropriors.replication.experiments.calibration.simulation import TRIALS, Scenario

WEAK, FAINT = 0.05, 0.015  # tuning variance over noise variance

UNTUNED = Scenario()
MIXED, THREE_TO_ONE, MODULAR = (Scenario((selectivity,)) for selectivity in (0, 0.5, 1))
HALF_MIXED = Scenario((0, 1))
LIKE_CORTEX = replace(HALF_MIXED, neurons=200, signal=FAINT, signal_spread=1.5)
FLICKER = partial(steps.shared_gain, persistence=0)
FRAMES = Scenario(task="frames", signal=0.1, after=partial(steps.calcium, decay=0.8, noise=1))
CHOICE = replace(MODULAR, task="contrasts", before=steps.choosing)


def _adapting(blocks: int) -> Scenario:
    return Scenario(
        blocks=blocks, before=partial(steps.drifting, size=0.15, block=TRIALS // blocks)
    )


# Trials come in random order.
INTERLEAVED = {
    "Poisson spikes": UNTUNED,
    "three variables": Scenario(levels=(3, 3, 3)),
    "sparse spikes, rare levels": Scenario(noise="sparse spikes", task="rare levels"),
    "heavy tails, rare levels": Scenario(noise="heavy tails", task="rare levels"),
    "noise doubled in rare levels": Scenario(noise="larger if rare", task="rare levels"),
    "shared noise": Scenario(before=FLICKER),
    "drift": Scenario(before=steps.drifting),
    "a curved covariate": Scenario(before=steps.running),
    "24 numbered labels": Scenario(levels=(24, 2)),
    "mixed": MIXED,
    "mixed, 24 numbered labels": replace(MIXED, levels=(24, 2)),
    "mixed, faint": replace(MIXED, neurons=200, signal=FAINT),
    "mixed, three variables": replace(MIXED, levels=(3, 3, 3)),
    "mixed, five binary variables": replace(MIXED, levels=(2,) * 5),
    "mixed, rare levels": replace(MIXED, task="rare levels", noise="gaussian"),
    "mixed, linear on a band": replace(MIXED, task="band"),
    "mixed, sparse spikes": replace(MIXED, noise="sparse spikes"),
    "mixed, then exponentiated": replace(MIXED, before=steps.exponentiated),
    "3 to 1": THREE_TO_ONE,
    "3 to 1, correlated variables": replace(THREE_TO_ONE, correlation=0.6),
    "3 to 1, drift, sorted afterwards": replace(
        THREE_TO_ONE, before=steps.drifting, is_sorted=True
    ),
    "9 to 1, all for one variable": Scenario((0.8,), one_favourite=True),
    "half mixed, weak": replace(HALF_MIXED, signal=WEAK),
    "half mixed, signal as in cortex": LIKE_CORTEX,
    "half mixed, three variables": replace(HALF_MIXED, levels=(3, 3, 3)),
    "half mixed, five sessions": replace(HALF_MIXED, clusters="sessions"),
    "half mixed, three animals": replace(HALF_MIXED, neurons=144, clusters="animals"),
    "half pure interactions": replace(MODULAR, products=0.5),
    "a fifth mixed": Scenario((0, 1, 1, 1, 1)),
    "modular": MODULAR,
    "modular, weak": replace(MODULAR, signal=WEAK),
    "modular, three variables": replace(MODULAR, levels=(3, 3, 3)),
    "modular, unbalanced": replace(MODULAR, task="contrasts"),
    "modular, continuous and correlated": replace(MODULAR, task="continuous", signal=1),
    "modular, sparse spikes": replace(MODULAR, noise="sparse spikes"),
    "modular, an artefact": replace(MODULAR, after=steps.artefact),
    "modular, slow shared gain": replace(MODULAR, before=steps.shared_gain),
    "modular, arousal as a covariate": replace(MODULAR, before=steps.arousal),
    "modular, choice as a covariate": CHOICE,
    "modular, calcium carries over": replace(MODULAR, after=partial(steps.calcium, decay=0.6)),
}

# A variable changes slowly, and so does the noise.
IN_TIME = {
    "4 blocks, drift and adaptation": _adapting(4),
    "8 blocks, drift and adaptation": _adapting(8),
    "12 blocks, drift and adaptation": _adapting(12),
    "20 blocks, drift and adaptation": _adapting(20),
    "4 blocks, neurons lost": Scenario(blocks=4, neurons=100, after=steps.lost),
    "20 blocks, neurons lost": Scenario(blocks=20, neurons=100, after=steps.lost),
    "12 blocks, slow shared gain": Scenario(blocks=12, before=steps.shared_gain),
    "repeated trials, drift": Scenario(task="repeating", before=steps.drifting),
    "calcium frames": FRAMES,
    "mixed, 20 blocks, drift": replace(MIXED, blocks=20, before=steps.drifting),
    "modular, 20 blocks, drift": replace(MODULAR, blocks=20, before=steps.drifting),
    "modular, calcium frames": replace(FRAMES, selectivities=(1,)),
}

# An assumption of the method is false, and nothing in the data shows it.
VIOLATIONS = {
    "untuned, trials resampled": Scenario(after=steps.resampled),
    "untuned, chosen for a main effect": Scenario(neurons=1000, after=steps.chosen),
    "untuned, chosen for any effect": Scenario(
        neurons=2000, after=partial(steps.chosen, by_condition=True)
    ),
    "mixed, chosen for a main effect": replace(
        MIXED, neurons=1000, signal=0.01, after=steps.chosen
    ),
    "modular, arousal not given": replace(MODULAR, before=steps.arousal, after=steps.unrecorded),
    "modular, choice not given": replace(CHOICE, after=steps.unrecorded),
    "modular, units merged": replace(MODULAR, neurons=130, after=steps.merged),
}

# Tuning that is added to a real recording, whose own task is then unrelated to it.
ON_REAL_NOISE = {
    "real noise": replace(UNTUNED, neurons=200),
    "real noise, 12 blocks": replace(UNTUNED, neurons=200, blocks=12),
    "real noise, 20 blocks": replace(UNTUNED, neurons=200, blocks=20),
    "mixed, real noise": replace(LIKE_CORTEX, selectivities=(0,)),
    "half mixed, real noise": LIKE_CORTEX,
    "modular, real noise": replace(LIKE_CORTEX, selectivities=(1,)),
}

PAIRS = {
    "one population": (THREE_TO_ONE, THREE_TO_ONE),
    "half the signal": (THREE_TO_ONE, replace(THREE_TO_ONE, signal=0.15)),
    "a sixth of the signal, modular": (MODULAR, replace(MODULAR, signal=WEAK)),
    "3 to 1 against modular": (THREE_TO_ONE, MODULAR),
    "half against a fifth mixed": (HALF_MIXED, INTERLEAVED["a fifth mixed"]),
}
