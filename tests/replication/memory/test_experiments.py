"""The measures of the memory and tracking experiments, on networks that are built by hand."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from matplotlib.figure import Figure

from neuropriors.replication.core.runs import Run
from neuropriors.replication.experiments.memory import WITH, WITHOUT
from neuropriors.replication.experiments.memory.cued_memory import measure as cued
from neuropriors.replication.experiments.memory.image_memory import measure as image
from neuropriors.replication.experiments.memory.network import Network
from neuropriors.replication.experiments.memory.object_tracking import measure as tracking
from neuropriors.replication.experiments.memory.sequence_memory import measure as sequence
from neuropriors.replication.experiments.memory.sequence_memory import train as authors
from neuropriors.replication.experiments.memory.sequence_memory.panels import fig15
from neuropriors.replication.experiments.memory.solver import judge
from neuropriors.replication.experiments.memory.tasks import MOVES, sequence_task
from neuropriors.replication.experiments.memory.terms import Exact

PAIRS = np.argwhere(~np.eye(4, dtype=bool))
MET = {"energy": 1.0, "fit_error": 0.0, "negativity": 0.0, "drift": 0.0}


def run_of(network, **labels):
    return Run("made up", 0, {k: np.asarray(v) for k, v in (vars(network) | MET | labels).items()})


def shift_register():
    """Four slots of six neurons, along which a one-hot item moves and doubles at each step."""
    identity = np.eye(24)
    return Network(
        identity[:6],
        2 * np.eye(24, k=6)[None],
        np.zeros((1, 24)),
        identity[:, 18:] / 8,
        np.zeros(6),
    )


def test_a_shift_register_is_orthogonal_and_unmixed(settings_of):
    solution = judge(shift_register(), sequence_task(np.eye(6), WITHOUT), Exact(), 0.1)
    labels = {"code": "one-hot", "sampling": WITHOUT, "reference": True}
    run = replace(solution, drift=0.0).run("shift", 0, **labels)
    tables = sequence.sweep(settings_of("sequence-memory", "paper").measure, [run])
    row = tables["runs"].iloc[0]
    assert row.solved
    assert row.energy == pytest.approx((2 * (1 + 4 + 16 + 64)) / 5 + 0.1 * (6 + 18 * 4 + 6 / 64))
    assert (row.correlation, row.size_ratio, row.mixed_share) == pytest.approx((0, 2, 0))
    assert row.mean_angle_deg == pytest.approx(90)
    crossed = tables["projections"].query("subspace != memory")
    assert crossed[["x", "y"]].abs().max(axis=None) < 1e-12


def test_cross_tuning_is_a_ratio_of_amplitudes():
    """Six neurons hold 4 x the first item, and six 2 x the second + 0.3 x the first."""
    leaky = shift_register()
    leaky.recurrent[0, 6:12, 6:12] = 0.15 * np.eye(6)
    run = run_of(leaky, code="one-hot", sampling=WITHOUT)
    row = sequence.cross_tuning([run])["cross_tuning"].iloc[0]
    assert (row.cross_tuning, row.most_cross_tuning) == pytest.approx((0.075, 0.15))
    assert sequence.geometry(run)["runs"]["mixed_share"] == 0


@pytest.mark.parametrize("fault", ["fit_error", "negativity", "drift"])
def test_only_an_error_in_the_task_leaves_a_run_unsolved(settings_of, fault):
    run = run_of(shift_register(), code="one-hot", sampling=WITH, reference=True, **{fault: 0.01})
    row = sequence.sweep(settings_of("sequence-memory", "paper").measure, [run])["runs"].iloc[0]
    assert (row.solved, row.converged) == (fault == "drift", fault != "drift")


def test_a_diverged_run_is_counted_and_has_no_measures(settings_of):
    good = run_of(shift_register(), code="one-hot", sampling=WITH, reference=True)
    runs = [good, replace(good, seed=1, failed=True)]
    tables = sequence.sweep(settings_of("sequence-memory", "paper").measure, runs)
    assert tables["runs"].solved.tolist() == [True, False]
    assert tables["runs"].loc[1, ["correlation", "size_ratio", "mixed_share"]].isna().all()
    assert set(tables["tuning"].seed) == set(tables["projections"].seed) == {0}


def test_an_example_is_the_next_seed_where_the_first_diverged(settings_of):
    good = run_of(shift_register(), code="one-hot", sampling=WITHOUT, reference=True)
    runs = [replace(good, failed=True), replace(good, seed=1), replace(good, condition="other")]
    tables = sequence.sweep(settings_of("sequence-memory", "paper").measure, runs)
    codes = {"made up": "circle", "other": "one-hot"}
    tables = {name: table.assign(code=table.condition.map(codes)) for name, table in tables.items()}
    fig15(figure := Figure(), tables)
    assert [len(line.get_xdata()) for line in figure.axes[0].lines] == [7, 7]
    assert "90.00°" in figure.get_supxlabel()


def test_neurons_that_add_the_two_colours_are_fully_aligned(settings_of):
    delay = np.eye(4)[PAIRS].sum(axis=1)
    run = run_of(replace(shift_register(), input_weights=delay), sampling=WITHOUT)
    row = cued.networks(settings_of("cued-memory", "paper").measure, [run])["runs"].iloc[0]
    assert (row.correlation, row.size_ratio) == pytest.approx((1, 1))


@pytest.mark.parametrize(("sampling", "sequences"), [(WITH, 36), (WITHOUT, 30)])
def test_the_authors_loss_sums_the_energy_over_every_sequence_and_step(
    settings_of, sampling, sequences
):
    settings = settings_of("sequence-memory", "paper").train.authors
    trials, network = sequence_task(np.eye(6), sampling), shift_register()
    solution = judge(network, trials, *authors.as_means(settings, trials))
    loss, *_ = authors.authors_loss(settings, trials, authors.stacked(network))
    assert loss == pytest.approx(500 * 5 * sequences * solution.energy, rel=1e-9)
    negative = replace(network, input_weights=-network.input_weights)
    penalty = 1e4 * sequences * 2 * (1 + 2 + 4 + 8)
    penalised, *_ = authors.authors_loss(settings, trials, authors.stacked(negative))
    assert penalised == pytest.approx(loss + penalty)


def plain_loss(settings, trials, weights):
    """The authors' loss in PyTorch, a step at a time."""
    input_weights, recurrent, bias = weights.split([6, settings.neurons, 1])
    states = [weights.new_zeros(settings.neurons)]
    for inputs in weights.new_tensor(trials.inputs).unbind(1):
        states.append(states[-1] @ recurrent + inputs @ input_weights + bias)
    activity = torch.stack(states[1:], dim=1).flatten(0, 1)
    targets = weights.new_tensor(trials.targets).flatten(0, 1)
    x, y = activity - activity.mean(dim=0), targets - targets.mean(dim=0)
    ridge = settings.ridge * torch.eye(settings.neurons, dtype=weights.dtype)
    readout = torch.linalg.solve(x.T @ x + ridge, x.T @ y)
    return (
        settings.fit_weight * ((x @ readout - y).norm() - settings.free_error).relu()
        + settings.negativity_weight * (-activity).relu().sum()
        + settings.activity_weight * activity.square().sum()
        + settings.weights_weight * sum(m.square().sum() for m in (weights[:-1], readout))
    )


@pytest.mark.parametrize("free_error", [1e-6, 100])
def test_the_authors_loss_has_the_gradient_that_pytorch_finds(settings_of, free_error):
    changes = {"free_error": free_error, "weights_weight": 50.0}  # so that every term shows
    settings = settings_of("sequence-memory", "paper").train.authors.model_copy(update=changes)
    trials = sequence_task(np.eye(6), WITHOUT)
    weights = torch.tensor(np.random.default_rng(0).normal(0, 0.15, (42, 35)), requires_grad=True)
    expected = plain_loss(settings, trials, weights)
    expected.backward()
    loss, gradient, _ = authors.authors_loss(settings, trials, weights.detach().numpy())
    assert loss == pytest.approx(expected.item())
    assert gradient == pytest.approx(weights.grad.numpy(), rel=1e-6, abs=1e-3)


@pytest.mark.slow
def test_our_adam_takes_the_steps_of_pytorch_s(settings_of):
    settings, trials = (
        settings_of("sequence-memory", "paper").train.authors,
        sequence_task(np.eye(6), WITH),
    )

    def after(steps):
        short = settings.model_copy(update={"steps": steps})
        return authors.stacked(authors.by_adam(short, trials, np.random.default_rng(0)))

    weights = torch.tensor(after(0), requires_grad=True)
    adam = torch.optim.Adam([weights], settings.lr)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(adam, 10)
    for _ in range(10):
        adam.zero_grad()
        plain_loss(settings, trials, weights).backward()
        adam.step()
        schedule.step()
    assert after(10) == pytest.approx(weights.detach().numpy(), abs=1e-6)


def test_the_interaction_is_what_image_and_time_explain_only_together():
    shown, late = (PAIRS[:, :1] == 0).astype(float), np.array([0.0, 1.0])
    activity = np.stack([shown + late, shown * late, 0 * shown * late], axis=2)
    neurons = image.tuning(activity, PAIRS, np.arange(3))
    # A product of independent 0/1 variables: (3/16) (1/4) of a variance of 7/64.
    assert neurons.interaction.tolist() == pytest.approx([0, 3 / 7, 0])
    assert neurons.active.tolist() == [True, True, False]


@pytest.mark.parametrize("lined_up", [0.2, 0.8])
def test_a_perfect_tracker_is_modular_until_an_object_is_hidden(settings_of, lined_up):
    shifts = [np.kron(*(np.roll(np.eye(3), -d, axis=1) for d in move)) for move in MOVES]
    recurrent = np.array([np.kron(np.eye(3), shift) for shift in shifts])
    perfect = Network(np.eye(27), recurrent, np.zeros((4, 27)), np.eye(27), np.zeros(27))
    confused = replace(perfect, recurrent=recurrent[::-1])
    runs = [run_of(network, random_share=1 - lined_up) for network in (perfect, confused)]
    table = tracking.networks(settings_of("object-tracking", "smoke").measure, runs)["runs"]
    assert table.loc[0, ["accuracy", "score", "hidden_score"]].tolist() == pytest.approx([1, 1, 0])
    # Any two objects' codes correlate by the share of rooms that are lined up.
    assert table.hidden_explained[0] == pytest.approx(2 * lined_up**2 / (1 + lined_up))
    assert table.solved.tolist() == [True, False]
