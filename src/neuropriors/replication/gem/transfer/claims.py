"""Section B's claims about transfer. A claim about S-GEM's transfer must hold for both its arms."""

from collections.abc import Iterable, Mapping
from itertools import product

import pandas as pd

from neuropriors.replication.core.claims import Claim
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import (
    Estimate,
    Finding,
    Outcome,
    difference,
    estimate,
    of_parts,
)
from neuropriors.replication.gem.images.names import STAND_INS
from neuropriors.replication.gem.transfer.arms import ARMS, OTHER_TASK

FIG_S2 = "s2d", "s2e"
WAYS = "evolution", "learning"
SGEM_ARMS = "sgem-evolution", "sgem-learning"


def arm_runs(tables: Tables, arm: str, task: str, protocol: str = "authors") -> pd.DataFrame:
    return tables["scores"].query("condition == @arm and task == @task and protocol == @protocol")


def lead(tables: Tables, first: str, second: str, task: str, protocol: str = "authors") -> Estimate:
    """By how much one arm's mean accuracy exceeds another's."""
    return difference(*(arm_runs(tables, arm, task, protocol).accuracy for arm in (first, second)))


def means(tables: Tables, arms: Iterable[str], column: str, spec: str, protocol: str) -> str:
    """Each arm's mean on the digits, then on the other task."""
    return "; ".join(
        f"{ARMS[arm]}: "
        + " and ".join(
            format(estimate(arm_runs(tables, arm, task, protocol)[column]), spec)
            for task in OTHER_TASK
        )
        for arm in arms
    )


def part(task: str, *arms: str) -> str:
    """The name of the part of a claim that concerns one arm, or compares two, on a task."""
    return f"{' above '.join(ARMS[arm] for arm in arms)} ({task})"


def finding(
    tables: Tables,
    parts: Mapping[str, Outcome],
    arms: Iterable[str],
    note: str = "",
    protocol: str = "authors",
) -> Finding:
    """The verdict on all parts of a claim, with the accuracies of the arms that it concerns."""
    scores = tables["scores"]
    first, second = (scores.images[scores.task == task].iloc[0] for task in OTHER_TASK)
    accuracies = means(tables, arms, "accuracy", ".1%", protocol)
    found = of_parts(parts, f"On {first} and {second}. {accuracies}", note)
    reason = f"Measured on stand-in images, where the result is: {found.verdict}."
    return found.unless(STAND_INS & {first, second}, reason)


def all_above(tables: Tables, arms: tuple[str, ...], least: Mapping[str, float]) -> Finding:
    parts = {
        part(task, arm): estimate(arm_runs(tables, arm, task).accuracy).above(least[task])
        for arm, task in product(arms, OTHER_TASK)
    }
    best = means(tables, arms, "best_check", ".1%", "authors")
    note = f"Scored as the authors score, by the best of the small checks in training: {best}."
    return finding(tables, parts, arms, note)


@Claim(
    "gem",
    "Fig S2",
    "A frozen MLP transfers poorly: under 70% to MNIST, under 65% to Fashion-MNIST",
    test="Mean accuracy, the authors' protocol",
    paper_value="under 70% and under 65%",
    panels=FIG_S2,
)
def mlp_transfer(tables: Tables) -> Finding:
    arms, most = ["mlp-transfer"], {"digits": 0.70, "shapes": 0.65}
    parts = {
        task: estimate(arm_runs(tables, "mlp-transfer", task).accuracy).below(most[task])
        for task in OTHER_TASK
    }
    live = means(tables, arms, "live_units", ".0f", "authors")
    hidden = tables["scores"].hidden_units.iloc[0]
    return finding(tables, parts, arms, f"Live hidden units, of {hidden}, for the {live}.")


@Claim(
    "gem",
    "Fig S2",
    "S-GEM transfers at 80% or more to MNIST and 75% or more to Fashion-MNIST",
    test="Mean accuracy of both arms, 30 genes, the authors' protocol",
    paper_value="80-90% and 75-80%",
    panels=FIG_S2,
)
def sgem_transfer(tables: Tables) -> Finding:
    return all_above(tables, SGEM_ARMS, {"digits": 0.80, "shapes": 0.75})


@Claim(
    "gem",
    "Fig S2",
    "Trained directly, both pass 90% on MNIST and 80% on Fashion-MNIST",
    test="Mean accuracy, 30 genes",
    paper_value="over 90% and over 80%",
    panels=FIG_S2,
)
def direct_training(tables: Tables) -> Finding:
    return all_above(tables, ("sgem-direct", "mlp-direct"), {"digits": 0.90, "shapes": 0.80})


def beats_mlp(tables: Tables, protocol: str, note: str) -> Finding:
    parts = {
        part(task, arm): lead(tables, arm, "mlp-transfer", task, protocol).above(0)
        for arm, task in product(SGEM_ARMS, OTHER_TASK)
    }
    return finding(tables, parts, ["mlp-transfer", *SGEM_ARMS], note, protocol)


@Claim(
    "gem",
    "Sec B",
    "S-GEM transfers better than an MLP",
    test="Both directions, 30 genes, the authors' protocol",
    paper_value="80-90% against under 70%, and 75-80% against under 65%",
    panels=FIG_S2,
)
def sgem_beats_mlp(tables: Tables) -> Finding:
    note = "In this protocol the MLP has ReLUs, which can die, and S-GEM has no activation."
    return beats_mlp(tables, "authors", note)


@Claim(
    "gem",
    "Sec B",
    "That advantage comes from the encoding",
    test="It remains in both directions with each model's learning rate tuned on validation data",
    paper_value="not tested in the paper",
    panels=("x9",),
)
def sgem_beats_tuned_mlp(tables: Tables) -> Finding:
    live = means(tables, ["mlp-transfer", "sgem-learning"], "live_units", ".0f", "controlled")
    note = f"Both have ReLUs, tuned rates and converged readouts. Live hidden units: {live}."
    runs = tables["scores"].query("protocol == 'controlled'")
    return beats_mlp(tables, "controlled", note).unless(
        not runs.converged.all(), "A readout did not converge."
    )


@Claim(
    "gem",
    "Fig S2",
    "An untrained S-GEM lies between the transferred MLP and the transferred S-GEM",
    test="That order in both directions, the authors' protocol",
    paper_value="MLP < untrained S-GEM < transferred S-GEM",
    panels=FIG_S2,
)
def untrained_sgem(tables: Tables) -> Finding:
    parts = {
        part(task, better, worse): lead(tables, better, worse, task).above(0)
        for way, task in product(WAYS, OTHER_TASK)
        for better, worse in [
            (f"sgem-{way}", f"untrained-{way}"),
            (f"untrained-{way}", "mlp-transfer"),
        ]
    }
    arms = ["mlp-transfer", *(f"{state}-{way}" for way in WAYS for state in ("untrained", "sgem"))]
    return finding(tables, parts, arms, "Each untrained arm is compared with its trained twin.")
