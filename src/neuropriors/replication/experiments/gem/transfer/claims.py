"""Section B's claims about transfer. A claim about S-GEM's transfer must hold for both its arms."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from itertools import product

import pandas as pd

from neuropriors.replication.core.claims import Claim, Control
from neuropriors.replication.core.intervals import difference, estimate, proportion
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.core.verdicts import Finding, SolvedRuns, Value
from neuropriors.replication.experiments.gem import STAND_INS
from neuropriors.replication.experiments.gem.transfer import MODEL_OF

SGEM_ARMS = "sgem-evolution", "sgem-learning"
PROTOCOL = "under the public scripts' protocol"
SCORES = {"best check": "best_check", "final network": "accuracy"}
TASKS = {"digits": "MNIST", "shapes": "Fashion-MNIST"}

MLP_BELOW = {"digits": 0.70, "shapes": 0.65}
TRANSFER_ABOVE = {"digits": 0.80, "shapes": 0.75}
DIRECT_ABOVE = {"digits": 0.90, "shapes": 0.80}


def gene_counts(tables: Tables) -> list[int]:
    return tables["more_genes"][["usual_genes", "genes"]].iloc[0].unique().tolist()


about_fig_s2 = partial(
    Claim,
    panels=("s2d", "s2e"),
    readings={"genes": gene_counts, "score": tuple(SCORES)},
    authors={"score": "best check"},  # what their scripts report
)


def marks(accuracies: Mapping[str, float]) -> str:
    return " and ".join(f"{accuracies[task]:.0%} on {name}" for task, name in TASKS.items())


class Arms(SolvedRuns):
    """The solved runs of some arms under one reading."""

    def __init__(
        self, tables: Tables, *arms: str, score: str, genes: int = 0, protocol: str = "authors"
    ) -> None:
        runs = tables["scores"][tables["scores"].protocol == protocol]
        if genes not in (0, gene_counts(tables)[0]):
            runs = pd.concat([runs[runs.condition.map(MODEL_OF) == "mlp"], tables["more_genes"]])
        super().__init__(runs[runs.condition.isin(arms)])
        self.score = SCORES[score]

    def accuracies(self, arm: str, task: str) -> pd.Series:
        runs = self.table[(self.table.condition == arm) & (self.table.task == task)]
        return runs.set_index("seed")[self.score]

    def mean(self, arm: str, task: str) -> Value:
        return Value(f"{arm} on {TASKS[task]}", proportion(self.accuracies(arm, task)))

    def leads(
        self, better: Sequence[str], worse: Sequence[str], paired: bool = False
    ) -> list[Value]:
        """On each task, whether each of the `better` arms beats the arm in its place in `worse`."""
        values = []
        for (first, second), task in product(zip(better, worse, strict=True), TASKS):
            a, b = self.accuracies(first, task), self.accuracies(second, task)
            lead = estimate((a - b).dropna()) if paired else difference(a, b)
            values.append(Value(f"{first} less {second} on {TASKS[task]}", lead, "+.3f").positive())
        return values

    def judged(self, values: Iterable[Value], note: str = "") -> Finding:
        reason = "These runs are on stand-in images, and too short to tell."
        return self.finding(*values, note=note).unless(STAND_INS & set(self.table.images), reason)

    def live_units(self) -> str:
        runs = self.table[self.table.condition == "mlp-transfer"]
        live, hidden = runs.live_units.mean(), runs.hidden_units.max()
        return f"Of the transferred MLP's {hidden} hidden units, a mean of {live:.0f} are live."


def in_place_of(arm: str, substitute: str) -> Control:
    """The control in which an arm has the scores of one of the MLP's, whatever its genes."""

    def edit(tables: Tables) -> Tables:
        keys, edited = ["protocol", "task", "seed"], {}
        scores = tables["scores"][tables["scores"].condition == substitute]
        for name, table in tables.items():
            own = table[table.condition == arm].drop(columns=[*SCORES.values()])
            own = own.merge(scores[[*keys, *SCORES.values()]], on=keys)
            edited[name] = pd.concat([table[table.condition != arm], own])
        return edited

    return Control(f"{substitute} in place of {arm}", edit)


@about_fig_s2(
    "Fig S2",
    "A frozen MLP transfers poorly between digits and clothes",
    test=f"Mean accuracy below {marks(MLP_BELOW)}, {PROTOCOL}",
    paper_value="under 70% and under 65%",
    readings={"score": tuple(SCORES)},
    control=in_place_of("mlp-transfer", "mlp-direct"),
)
def mlp_transfer(tables: Tables, score: str) -> Finding:
    arms = Arms(tables, "mlp-transfer", score=score)
    values = (arms.mean("mlp-transfer", task).below(most) for task, most in MLP_BELOW.items())
    return arms.judged(values, arms.live_units())


@about_fig_s2(
    "Fig S2",
    "S-GEM transfers well between digits and clothes",
    test=f"Mean accuracy of both arms above {marks(TRANSFER_ABOVE)}, {PROTOCOL}",
    paper_value="80-90% and 75-80%",
    control=in_place_of("sgem-evolution", "mlp-transfer"),
)
def sgem_transfer(tables: Tables, genes: int, score: str) -> Finding:
    arms, parts = Arms(tables, *SGEM_ARMS, score=score, genes=genes), product(SGEM_ARMS, TASKS)
    return arms.judged(arms.mean(arm, task).above(TRANSFER_ABOVE[task]) for arm, task in parts)


@about_fig_s2(
    "Sec B",
    "S-GEM transfers better than an MLP",
    test=f"Both arms lead in both directions, {PROTOCOL}",
    paper_value="80-90% against under 70%, and 75-80% against under 65%",
    control=in_place_of("mlp-transfer", "mlp-direct"),
)
def sgem_beats_mlp(tables: Tables, genes: int, score: str) -> Finding:
    arms = Arms(tables, *SGEM_ARMS, "mlp-transfer", score=score, genes=genes)
    note = "In this protocol the MLP has ReLUs, which can die, and S-GEM has no activation."
    return arms.judged(arms.leads(SGEM_ARMS, 2 * ["mlp-transfer"]), note)


@Claim(
    "Sec B",
    "S-GEM's lead over an MLP in transfer comes from the encoding",
    test="It remains in both directions with each model's learning rate tuned on validation data",
    paper_value="not tested in the paper",
    panels=("x9",),
    kind="ours",
)
def sgem_beats_tuned_mlp(tables: Tables) -> Finding:
    arms = Arms(tables, *SGEM_ARMS, "mlp-transfer", score="final network", protocol="controlled")
    note = f"{arms.table.converged.sum()} of {arms.runs} readouts converged. {arms.live_units()}"
    return arms.judged(arms.leads(SGEM_ARMS, 2 * ["mlp-transfer"]), note)


@about_fig_s2(
    "Fig S2",
    "An untrained S-GEM lies between the transferred MLP and the transferred S-GEM",
    test=f"That order in both directions, each S-GEM paired with its untrained self, {PROTOCOL}",
    paper_value="MLP < untrained S-GEM < transferred S-GEM",
    control=in_place_of("untrained-learning", "mlp-direct"),
)
def untrained_sgem(tables: Tables, genes: int, score: str) -> Finding:
    untrained = "untrained-evolution", "untrained-learning"
    arms = Arms(tables, *SGEM_ARMS, *untrained, "mlp-transfer", score=score, genes=genes)
    gains = arms.leads(SGEM_ARMS, untrained, paired=True)
    return arms.judged([*gains, *arms.leads(untrained, 2 * ["mlp-transfer"])])


@about_fig_s2(
    "Fig S2",
    "Trained directly, both S-GEM and an MLP learn digits and clothes well",
    test=f"Mean accuracy above {marks(DIRECT_ABOVE)}, {PROTOCOL}",
    paper_value="over 90% and over 80%",
    control=in_place_of("sgem-direct", "mlp-transfer"),
)
def direct_training(tables: Tables, genes: int, score: str) -> Finding:
    direct = "sgem-direct", "mlp-direct"
    arms, parts = Arms(tables, *direct, score=score, genes=genes), product(direct, TASKS)
    return arms.judged(arms.mean(arm, task).above(DIRECT_ABOVE[task]) for arm, task in parts)
