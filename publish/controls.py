"""Put a claim's own test to runs of which the claim should be false.

A test that such a control also passes says nothing about the claim.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from neuropriors.replication.memory.findings import WITH, WITHOUT
from neuropriors.replication.pipeline.parquet import read_table
from neuropriors.replication.pipeline.stages.report import claims_of

Edit = Callable[[pd.DataFrame], pd.DataFrame]


@dataclass(frozen=True)
class Control:
    """A claim, and the edit to one of its tables that puts the control in the subject's place."""

    claim: str
    experiment: str
    description: str
    table: str
    edit: Edit

    def outcome(self, claim_tables: Mapping[str, Path]) -> dict[str, str]:
        tables = {name: read_table(path) for name, path in claim_tables.items()}
        tables[self.table] = self.edit(tables[self.table])
        (test,) = (test for test in claims_of(self.experiment) if test.id == self.claim)
        found = test.judge(tables)
        return {"verdict": found.verdict, "our_value": found.in_words(lambda f: f.our_value)}


def swapped(column: str, first: object, second: object) -> Edit:
    return lambda table: table.replace({column: {first: second, second: first}})


def with_shuffled_predictions(networks: pd.DataFrame) -> pd.DataFrame:
    designs = networks.groupby("condition").exact_verdict.first()
    shuffled = designs.sample(frac=1, random_state=0).set_axis(designs.index)
    return networks.assign(exact_verdict=networks.condition.map(shuffled))


CONTROLS = (
    Control(
        "theorem",
        "linear-autoencoder",
        "each design gets another's prediction",
        "networks",
        with_shuffled_predictions,
    ),
    Control(
        "corners-two",
        "theory",
        "supports with a corner missing",
        "weightings",
        lambda weightings: weightings.assign(all_corners=~weightings.all_corners),
    ),
    Control(
        "corner-vs-diagonal",
        "what-where",
        "correlation in place of the corner",
        "scores",
        swapped("manipulation", "corner", "correlated"),
    ),
    Control(
        "relu-frequency",
        "frequency",
        "rational pairs in place of harmonics",
        "scores",
        swapped("kind", "rational", "harmonic"),
    ),
    Control(
        "cued-with",
        "cued-memory",
        "colours drawn without replacement",
        "runs",
        swapped("sampling", WITH, WITHOUT),
    ),
    Control(
        "cued-without",
        "cued-memory",
        "correlated colours, whose ranges are independent",
        "runs",
        swapped("sampling", WITHOUT, "correlated"),
    ),
    Control(
        "objects-modular",
        "object-tracking",
        "the neurons of an unknown object",
        "runs",
        lambda runs: runs.assign(score=runs.hidden_score),
    ),
    Control(
        "spatial-weights",
        "gem-weights",
        "GEM in place of S-GEM",
        "scores",
        swapped("condition", "gem", "sgem"),
    ),
    Control(
        "mlp-transfer",
        "transfer",
        "the tuned MLP",
        "scores",
        swapped("protocol", "authors", "controlled"),
    ),
    Control(
        "local-filters",
        "denoising",
        "GEM in place of S-GEM",
        "smoothness",
        swapped("condition", "gem", "sgem"),
    ),
)
