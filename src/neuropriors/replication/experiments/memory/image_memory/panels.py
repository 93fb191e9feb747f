"""The two-image task, and neurons' time courses in it."""

import pandas as pd
from matplotlib.figure import SubFigure

from neuropriors.errors import InputError
from neuropriors.plotting.theme import BLACK, GREY, PALE, PURPLE, RED, SKY, footnote
from neuropriors.replication.core.tables import Tables
from neuropriors.replication.experiments.memory.plots import first_seed, tally
from neuropriors.replication.experiments.memory.tasks import IMAGE_ONSETS, IMAGE_REPORT
from neuropriors.replication.experiments.shared.diagrams import screens

IMAGE_COLOURS = PURPLE, SKY, RED, BLACK
RULE = (
    "Active neurons at fixed percentiles of the share of variance that the interaction of image "
    "and time explains."
)


def fig5g(figure: SubFigure, tables: Tables) -> None:
    axes, centres = screens(figure, ["First\nimage", "Delay", "Second\nimage", "Delay", "Report"])
    (first, y), _, (second, _), _, (report, _) = centres
    images = (first, -0.22, "*", PURPLE), (second, 0.22, "^", SKY)
    for x, shift, marker, colour in images:
        axes.plot(x, y, marker, color=colour, markersize=15)
        axes.plot(report + shift, y, marker, color=colour, markersize=9)
    for centre in centres[1::2]:
        axes.plot(*centre, "+", color=GREY)
    footnote(figure, "Two different images out of four, reported with their order.")


def fig5h(figure: SubFigure, tables: Tables) -> None:
    if tables["recorded_courses"].empty:
        raise InputError("fig5h needs image-memory.csv in data_dir: see docs/recordings.md.")
    time_courses(figure, tables["recorded_courses"], "time")
    footnote(figure, f"Recordings, averaged over trials. {RULE}")


def fig5i(figure: SubFigure, tables: Tables) -> None:
    time_courses(figure, first_seed(tables["courses"]), "step")
    for axes in figure.axes:
        for step in *IMAGE_ONSETS, IMAGE_REPORT:
            axes.axvspan(step - 0.4, step + 0.4, color=PALE, alpha=0.6, linewidth=0)
        axes.set_xticks([*IMAGE_ONSETS, IMAGE_REPORT])
    shading = "Shaded: first image, second image, report."
    footnote(figure, f"The first seed. {RULE} {shading} {tally(tables['runs'])}")


def time_courses(figure: SubFigure, courses: pd.DataFrame, time_label: str) -> None:
    grid = figure.subplots(2, 3, sharex=True, sharey="col")
    examples = courses.groupby("percentile", sort=False)
    for column, (percentile, example) in zip(grid.T, examples, strict=False):
        for axes, (place, rows) in zip(column, example.groupby("place"), strict=True):
            for colour, (image, course) in zip(IMAGE_COLOURS, rows.groupby("image"), strict=True):
                axes.plot(course.time, course.activity, color=colour, lw=1, label=str(image))
            if axes in grid[:, 0]:
                axes.set_ylabel(f"activity by\n{place} image")
        name, share = str(example.neuron.iloc[0])[:12], example.interaction.iloc[0]
        title = f"Neuron {name}\n{percentile}th percentile\ninteraction {share:.0%}"
        column[0].set_title(title, fontsize=7, parse_math=False)
        column[1].set_xlabel(time_label)
    entries = grid[0, 0].get_legend_handles_labels()
    figure.legend(*entries, loc="outside right center", title="image", handlelength=1)
