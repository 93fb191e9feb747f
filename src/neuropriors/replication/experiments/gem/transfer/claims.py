"""Section B's claims about transfer. A claim about S-GEM's transfer must hold for both its arms."""

from collections.abc import Iterable, Mapping
from itertools import product

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control, OpenSettings, swapped
from neuropriors.replication.core.intervals import difference, proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, Value
from neuropriors.replication.experiments.gem.names import STAND_INS
from neuropriors.replication.experiments.gem.transfer.arms import MODEL_OF, OTHER_TASK

FIG_S2 = "s2d", "s2e"
SGEM_ARMS = "sgem-evolution", "sgem-learning"
PROTOCOL = "under the public scripts' protocol"
SCORES = {"final network": "accuracy", "best check": "best_check"}

MLP_BELOW = {"digits": 0.70, "shapes": 0.65}
TRANSFER_ABOVE = {"digits": 0.80, "shapes": 0.75}
DIRECT_ABOVE = {"digits": 0.90, "shapes": 0.80}


def gene_counts(tables: Tables) -> list[int]:
    return tables["more_genes"][["usual_genes", "genes"]].iloc[0].unique().tolist()


READINGS: OpenSettings = {"genes": gene_counts, "score": tuple(SCORES)}


def marks(accuracies: Mapping[str, float]) -> str:
    return f"{accuracies['digits']:.0%} on MNIST and {accuracies['shapes']:.0%} on Fashion-MNIST"


def scripts_runs(
    tables: Tables, genes: int | None = None, score: str = "final network"
) -> pd.DataFrame:
    """Every arm under the public scripts' protocol, with the reading's score as `accuracy`."""
    runs = tables["scores"].query("protocol == 'authors'")
    if genes not in (None, gene_counts(tables)[0]):
        runs = pd.concat([runs[runs.condition.map(MODEL_OF) == "mlp"], tables["more_genes"]])
    return runs.assign(accuracy=runs[SCORES[score]])


def accuracies(runs: pd.DataFrame, arm: str, task: str) -> pd.Series:
    return runs.accuracy[(runs.condition == arm) & (runs.task == task)]


def mean(runs: pd.DataFrame, arm: str, task: str) -> Value:
    return Value(f"{arm} on {task}", proportion(accuracies(runs, arm, task)), ".1%")


def leads(runs: pd.DataFrame, pairs: Iterable[tuple[str, str]]) -> list[Value]:
    """On each task, whether the first arm of each pair has the higher mean accuracy."""
    return [
        Value(
            f"{better} less {worse} on {task}",
            difference(accuracies(runs, better, task), accuracies(runs, worse, task)),
            "+.1%",
        ).above(0)
        for (better, worse), task in product(pairs, OTHER_TASK)
    ]


def finding(runs: pd.DataFrame, values: Iterable[Value], note: str = "") -> Finding:
    found = Finding.of(*values, note=note)
    reason = f"Measured on stand-in images, where the result is: {found.verdict}."
    return found.unless(STAND_INS & set(runs.images), reason)


def live_units(runs: pd.DataFrame, arm: str) -> str:
    live = runs[runs.condition == arm].groupby("task").live_units.mean()
    return (
        f"Of {runs.hidden_units.iloc[0]} hidden units, {arm} has {live['digits']:.0f} live on "
        f"digits and {live['shapes']:.0f} on shapes."
    )


def all_above(runs: pd.DataFrame, arms: Iterable[str], least: Mapping[str, float]) -> Finding:
    return finding(runs, (mean(runs, *part).above(least[part[1]]) for part in product(arms, least)))


@Claim(
    "gem",
    "Fig S2",
    "A frozen MLP transfers poorly between digits and clothes",
    test=f"Mean accuracy below {marks(MLP_BELOW)}, {PROTOCOL}",
    paper_value="under 70% and under 65%",
    panels=FIG_S2,
    control=Control("the tuned MLP", swapped("scores", "protocol", "authors", "controlled")),
)
def mlp_transfer(tables: Tables) -> Finding:
    runs = scripts_runs(tables)
    values = (mean(runs, "mlp-transfer", task).below(most) for task, most in MLP_BELOW.items())
    return finding(runs, values, live_units(runs, "mlp-transfer"))


@Claim(
    "gem",
    "Fig S2",
    "S-GEM transfers well between digits and clothes",
    test=f"Mean accuracy of both arms above {marks(TRANSFER_ABOVE)}, {PROTOCOL}",
    paper_value="80-90% and 75-80%",
    panels=FIG_S2,
    readings=READINGS,
)
def sgem_transfer(tables: Tables, genes: int, score: str) -> Finding:
    return all_above(scripts_runs(tables, genes, score), SGEM_ARMS, TRANSFER_ABOVE)


@Claim(
    "gem",
    "Sec B",
    "S-GEM transfers better than an MLP",
    test=f"Both arms lead in both directions, {PROTOCOL}",
    paper_value="80-90% against under 70%, and 75-80% against under 65%",
    panels=FIG_S2,
    readings=READINGS,
    control=Control(
        "an MLP trained on the task itself in place of the transferred one",
        swapped("scores", "condition", "mlp-transfer", "mlp-direct"),
    ),
)
def sgem_beats_mlp(tables: Tables, genes: int, score: str) -> Finding:
    runs = scripts_runs(tables, genes, score)
    note = "In this protocol the MLP has ReLUs, which can die, and S-GEM has no activation."
    return finding(runs, leads(runs, product(SGEM_ARMS, ["mlp-transfer"])), note)


@Claim(
    "gem",
    "Sec B",
    "S-GEM's lead over an MLP in transfer comes from the encoding",
    test="It remains in both directions with each model's learning rate tuned on validation data",
    paper_value="not tested in the paper",
    panels=("x9",),
    kind="ours",
)
def sgem_beats_tuned_mlp(tables: Tables) -> Finding:
    runs = tables["scores"].query("protocol == 'controlled'")
    note = (
        f"Both have ReLUs, tuned rates and converged readouts. {live_units(runs, 'mlp-transfer')}"
    )
    found = finding(runs, leads(runs, product(SGEM_ARMS, ["mlp-transfer"])), note)
    return found.unless(not runs.converged.all(), "A readout did not converge.")


@Claim(
    "gem",
    "Fig S2",
    "An untrained S-GEM lies between the transferred MLP and the transferred S-GEM",
    test=f"That order in both directions, {PROTOCOL}",
    paper_value="MLP < untrained S-GEM < transferred S-GEM",
    panels=FIG_S2,
    readings=READINGS,
)
def untrained_sgem(tables: Tables, genes: int, score: str) -> Finding:
    runs, untrained = (
        scripts_runs(tables, genes, score),
        ("untrained-evolution", "untrained-learning"),
    )
    pairs = [*zip(SGEM_ARMS, untrained, strict=True), *product(untrained, ["mlp-transfer"])]
    return finding(
        runs, leads(runs, pairs), "Each untrained arm is compared with its trained twin."
    )


@Claim(
    "gem",
    "Fig S2",
    "Trained directly, both S-GEM and an MLP learn digits and clothes well",
    test=f"Mean accuracy above {marks(DIRECT_ABOVE)}, {PROTOCOL}",
    paper_value="over 90% and over 80%",
    panels=FIG_S2,
    readings=READINGS,
)
def direct_training(tables: Tables, genes: int, score: str) -> Finding:
    runs = scripts_runs(tables, genes, score)
    return all_above(runs, ("sgem-direct", "mlp-direct"), DIRECT_ABOVE)
