"""`python -m publish.costs`: renew the jobs' expected costs from the runs in results/."""

from pathlib import Path

import pandas as pd

from neuropriors.replication.pipeline.costs import MEASURED, START_S, job_name


def measured(usage: Path) -> pd.Series:
    """The seconds, beyond its imports, of each analysis and of one seed of each group."""
    rows = []
    for path in [*usage.glob("train/*/*/*.tsv"), *usage.glob("measure/*/*.tsv")]:
        name, seeds = job_name(path.relative_to(usage).with_suffix("").as_posix())
        rows.append((name, max(pd.read_csv(path, sep="\t").s[0] - START_S, 0) / seeds))
    return pd.DataFrame(rows, columns=["job", "seconds"]).groupby("job").seconds.mean()


def renew(results: Path, table: Path) -> None:
    """Replace the costs of the jobs that have run, and keep the others."""
    known = pd.read_csv(table, sep="\t", index_col="job")
    new = pd.DataFrame({preset: measured(results / preset / "usage") for preset in known})
    new.astype(float).combine_first(known).round(1).to_csv(table, sep="\t", float_format="%g")


if __name__ == "__main__":
    renew(Path("results"), MEASURED)
