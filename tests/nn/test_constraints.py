import copy
import re

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn.utils import parametrizations, prune
from torch.nn.utils.rnn import pack_sequence
from torch.testing import assert_close
from torch.utils.checkpoint import checkpoint

from neuropriors.errors import InputError
from neuropriors.nn import Constraints
from neuropriors.nn.gem import encode, to_dense
from neuropriors.replication.training import autoencoder

COSTS = {"activity_cost": 2, "weight_cost": 0.3, "negativity_cost": 5}


def by_hand(activities, weights):
    total = sum(2 * (z**2).mean() + 5 * (-z).clamp(min=0).mean() for z in activities)
    return total + 0.3 * sum((w**2).sum() for w in weights)


def assert_same_loss(ours, expected, model):
    def gradient(loss):
        learned = [p for p in model.parameters() if p.requires_grad]
        return torch.autograd.grad(loss, learned, retain_graph=True, materialize_grads=True)

    assert_close(ours, expected)
    assert_close(gradient(ours), gradient(expected))


def mlp():
    return nn.Sequential(nn.Linear(4, 9), nn.ReLU(inplace=True), nn.Linear(9, 2))


def hooks(model):
    return sum(len(m._forward_hooks) + len(m._forward_pre_hooks) for m in model.modules())


@given(st.integers(0, 99), st.lists(st.floats(0, 10), min_size=4, max_size=4))
def test_the_penalty_completes_the_source_autoencoders_loss(seed, costs):
    sizes, costs = autoencoder.Sizes(3, 5, 4), autoencoder.Costs(*costs)
    start = autoencoder.initialise(sizes, 1, np.random.default_rng(seed))
    model = nn.Sequential()
    for name, (a, b, c, d) in ("encoder", sizes.encoder), ("decoder", sizes.decoder):
        half = nn.Sequential(
            nn.Linear(a, b), nn.ReLU(), nn.Linear(b, c), nn.ReLU(), nn.Linear(c, d)
        )
        nn.utils.vector_to_parameters(torch.tensor(start[name]), half.double().parameters())
        model.add_module(name, half)
    sources = torch.tensor(np.random.default_rng(seed).normal(size=(20, 3)))
    constraints = Constraints(model, "encoder", costs.activity, costs.weights, costs.negativity)
    loss = costs.reconstruction * (model(sources) - sources).square().mean() + constraints.penalty()

    # That experiment charges its biases too, as its authors did.
    biases = sum(p.square().sum() for p in model.parameters() if p.dim() == 1)
    stacked = {name: torch.tensor(vector)[None] for name, vector in start.items()}
    expected = autoencoder.loss(stacked, sizes, costs, sources[None])[0]
    assert_close(loss + costs.weights * biases, expected)


def test_each_layer_pays_for_its_latest_output_before_anything_overwrites_it():
    model, inputs = mlp(), torch.randn(6, 4)
    constraints = Constraints(model, ["0", "2"], **COSTS)
    model(torch.randn(3, 4))
    outputs, penalty = model(inputs), constraints.penalty()
    hidden = inputs @ model[0].weight.T + model[0].bias
    assert_same_loss(penalty, by_hand([hidden, outputs], [model[0].weight, model[2].weight]), model)
    assert constraints.penalty() == penalty


def test_a_convolution_pays_and_its_normalisation_does_not():
    model = nn.Sequential(nn.Conv2d(2, 3, 2), nn.BatchNorm2d(3))
    constraints = Constraints(model, "1", **COSTS)
    outputs = model(torch.randn(4, 2, 5, 5))
    assert_same_loss(constraints.penalty(), by_hand([outputs], [model[0].weight]), model)


@pytest.mark.parametrize("kind", [nn.RNN, nn.GRU, nn.LSTM])
def test_a_recurrent_layer_pays_for_every_step_and_no_padding(kind):
    layer, sequences = kind(2, 3), [torch.randn(5, 2), torch.randn(2, 2)]
    states = torch.cat([layer(sequence)[0] for sequence in sequences])
    constraints = Constraints(layer, "", **COSTS)
    layer(pack_sequence(sequences))
    expected = by_hand([states], [layer.weight_ih_l0, layer.weight_hh_l0])
    assert_same_loss(constraints.penalty(), expected, layer)


class Unrolled(nn.Module):
    def __init__(self):
        super().__init__()
        self.cell = nn.LSTMCell(2, 3)

    def forward(self, inputs):
        state, history = None, []
        for step in inputs:
            state = self.cell(step, state)
            history.append(state[0])
        return torch.stack(history)


def test_a_cell_pays_for_every_step_of_the_latest_pass_even_after_one_failed():
    model = nn.Sequential(Unrolled())
    constraints = Constraints(model, "0.cell", **COSTS)
    with pytest.raises(RuntimeError):
        model([torch.randn(4, 2), torch.randn(4, 7)])
    for call in model[0], model[0], model:
        states = call(torch.randn(5, 4, 2))
        expected = by_hand([states], [model[0].cell.weight_ih, model[0].cell.weight_hh])
        assert_same_loss(constraints.penalty(), expected, model)


def test_the_weights_that_pay_are_those_that_act_each_once():
    model = nn.Sequential(*(nn.Linear(3, 3) for _ in range(5)))
    model[1].weight = model[0].weight
    model[2].requires_grad_(False)
    parametrizations.weight_norm(model[3])
    constraints = Constraints(model, "4", **COSTS, weights=["0", "1", "2", "3"])
    outputs = model(torch.randn(6, 3))
    expected = by_hand([outputs], [model[0].weight, model[3].weight])
    assert_same_loss(constraints.penalty(), expected, model)


@pytest.mark.parametrize("kind", ["gem", "sgem", "random_basis"])
def test_an_encoded_layer_pays_for_its_generated_weights(kind):
    model = encode(mlp().double(), kind, 2)
    with Constraints(model, "2", **COSTS) as constraints:
        outputs = model(torch.randn(6, 4).double())
        expected = by_hand([outputs], [model[0].weight, model[2].weight])
        assert_same_loss(constraints.penalty(), expected, model)
        model.requires_grad_(False)
        assert constraints.terms()["weight"] == 0
    assert hooks(to_dense(model)) == 0


@pytest.mark.parametrize("precision", [torch.float16, torch.bfloat16])
def test_under_autocast_the_penalty_is_in_single_precision(precision):
    model, inputs = encode(mlp(), "gem", 2), 1000 * torch.randn(6, 4)
    constraints = Constraints(model, "2", **COSTS)
    with torch.autocast("cpu", precision):
        outputs, penalty = model(inputs), constraints.penalty()
    assert outputs.dtype == precision and outputs.half().square().isinf().any()
    assert_close(penalty, by_hand([outputs.float()], [model[0].weight, model[2].weight]))


def test_the_penalty_follows_the_model_to_another_device():
    model = mlp()
    constraints = Constraints(model, "0")
    model.to("meta")(torch.ones(3, 4, device="meta"))
    assert constraints.penalty().is_meta


@pytest.mark.slow
@pytest.mark.parametrize("way", ["checkpointed", "compiled"])
def test_the_gradient_is_the_same_when_a_pass_is_transformed(way):
    model, inputs = mlp(), torch.randn(6, 4)
    constraints = Constraints(model, "0", **COSTS)
    torch.compiler.reset()
    calls = {
        "checkpointed": lambda x: checkpoint(model, x, use_reentrant=False),
        "compiled": torch.compile(model, backend="aot_eager"),
    }
    gradients = []
    for call in calls[way], calls[way], model:
        loss = call(inputs).sum() + constraints.penalty()
        gradients.append(torch.autograd.grad(loss, [*model.parameters()]))
    assert_close(gradients[:2], [gradients[2]] * 2)


@pytest.mark.slow
def test_the_penalty_can_be_compiled_with_the_pass():
    model, inputs = nn.Sequential(mlp()), torch.randn(6, 4)
    constraints = Constraints(model, "0.2", **COSTS)
    torch.compiler.reset()
    step = torch.compile(lambda x: (model(x), constraints.penalty()), backend="eager")
    for _ in range(2):
        outputs, penalty = step(inputs)
        assert_close(penalty, by_hand([outputs], [model[0][0].weight, model[0][2].weight]))


def test_a_copy_of_the_model_does_not_change_the_penalty():
    model = mlp()
    constraints = Constraints(model, "0")
    model(torch.randn(6, 4))
    before = constraints.penalty()
    copy.deepcopy(model)(torch.randn(6, 4))
    assert constraints.penalty() == before


def test_a_penalty_that_could_do_nothing_warns():
    model = nn.TransformerEncoderLayer(4, 2, 8)
    constraints = Constraints(model, ["linear1", "self_attn.out_proj"])
    model(torch.randn(3, 2, 4))
    with pytest.warns(UserWarning, match="No forward pass has called 'self_attn.out_proj'"):
        constraints.penalty()
    with torch.no_grad():
        model(torch.randn(3, 2, 4))
    with pytest.warns(UserWarning, match="kept no gradient"):
        constraints.penalty()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"layers": ["encoder", "decodr"]}, "no layer 'decodr'. Did you mean 'decoder'?"),
        ({"layers": []}, "layers is empty"),
        ({"layers": nn.ReLU()}, "layers takes names"),
        ({"weights": "Decoder"}, "Did you mean 'decoder'?"),
        ({"activity_cost": -1}, "activity_cost must be a finite number"),
        ({"weight_cost": "0.1"}, "weight_cost must be a finite number"),
        ({"negativity_cost": float("nan")}, "negativity_cost must be a finite number"),
    ],
)
def test_a_refusal_leaves_no_hook(arguments, message):
    model = nn.ModuleDict({"encoder": mlp(), "decoder": mlp()})
    with pytest.raises(InputError, match=re.escape(message)):
        Constraints(model, **{"layers": "encoder"} | arguments)
    assert hooks(model) == 0


@pytest.mark.filterwarnings("ignore:.*torch.jit.*")
def test_a_scripted_layer_is_refused():
    model = nn.Sequential(nn.ReLU(), torch.jit.script(nn.ReLU()))
    with pytest.raises(InputError, match="TorchScript runs no hooks"):
        Constraints(model, ["0", "1"])
    assert hooks(model) == 0


def test_there_is_no_penalty_before_a_pass_or_after_removal():
    model = mlp()
    constraints = Constraints(model, "0")
    with pytest.raises(InputError, match="Call the model first"):
        constraints.penalty()
    model(torch.ones(4))
    constraints.remove()
    constraints.remove()
    assert hooks(model) == 0
    with pytest.raises(InputError, match="removed"):
        constraints.penalty()


@pytest.mark.parametrize("output", [{"z": torch.ones(2)}, (torch.ones(2),) * 2, torch.arange(2)])
def test_an_output_that_is_no_activity_is_refused_and_the_hooks_go(output):
    model = nn.Sequential(nn.Identity())
    Constraints(model, "0")
    with pytest.raises(InputError, match="Layer '0' returns"):
        model(output)
    assert hooks(model) == 0


def test_the_penalty_follows_the_layers_that_encode_puts_in():
    model, inputs = mlp(), torch.randn(6, 4)
    constraints = Constraints(model, "2", **COSTS)
    model(inputs)
    encode(model, "gem", 2)
    with pytest.raises(InputError, match="Call the model first"):
        constraints.penalty()
    expected = by_hand([model(inputs)], [model[0].weight, model[2].weight])
    assert_same_loss(constraints.penalty(), expected, model)
    constraints.remove()
    assert hooks(model) == 0


@pytest.mark.parametrize("weights", [None, ["0", "2"]])
def test_a_new_head_pays_and_the_old_one_does_not(weights):
    model = mlp()
    constraints = Constraints(model, "2", **COSTS, weights=weights)
    model[2] = nn.Linear(9, 5)
    expected = by_hand([model(torch.randn(6, 4))], [model[0].weight, model[2].weight])
    assert_same_loss(constraints.penalty(), expected, model)


def test_a_layer_that_has_gone_is_an_error():
    model = mlp()
    Constraints(model, "2")
    del model[2]
    with pytest.raises(InputError, match="no layer '2'"):
        model(torch.ones(4))


def test_a_pattern_does_not_take_genes_for_neurons():
    model = encode(nn.Sequential(nn.Linear(9, 9)), "gem", 2)
    constraints = Constraints(model, "0*", **COSTS)
    expected = by_hand([model(torch.randn(6, 9))], [model[0].weight])
    assert_same_loss(constraints.penalty(), expected, model)


REWRITES = {
    "pruned": lambda layer: prune.l1_unstructured(layer, "weight", 0.7),
    "pruned twice": lambda layer: [prune.random_unstructured(layer, "weight", 5) for _ in "ab"],
    "weight norm hook": nn.utils.weight_norm,
    "both": lambda layer: prune.l1_unstructured(nn.utils.weight_norm(layer), "weight_v", 0.1),
    "spectral norm hook": nn.utils.spectral_norm,
    "weight norm": parametrizations.weight_norm,
    "spectral norm": parametrizations.spectral_norm,
    "orthogonal": parametrizations.orthogonal,
}


@pytest.mark.filterwarnings("ignore:.*weight_norm.*deprecated")
@pytest.mark.parametrize("rewrite", REWRITES)
def test_a_rewritten_weight_pays_as_it_acts_unless_it_is_frozen(rewrite):
    layer = nn.Linear(4, 9, bias=False)
    layer.weight.data *= 10
    constraints = Constraints(layer, "", **COSTS)
    REWRITES[rewrite](layer)
    transposed = layer(torch.eye(4))
    before = copy.deepcopy(layer.state_dict())
    assert_same_loss(constraints.penalty(), by_hand([transposed], [transposed]), layer)
    assert_close(layer.state_dict(), before, atol=0, rtol=0)
    assert all(module.training for module in layer.modules())
    layer.requires_grad_(False)
    assert constraints.terms()["weight"] == 0


def test_a_pruned_layer_that_no_pass_calls_pays_for_its_present_weights():
    model = nn.ModuleList([nn.Identity(), prune.l1_unstructured(nn.Linear(2, 2), "weight", 1)])
    constraints = Constraints(model, "0")
    model[0](torch.ones(2))
    model[1].weight_orig.data.fill_(2)
    assert constraints.terms()["weight"] == 3 * 2**2


def test_a_weight_that_is_made_in_an_unknown_way_is_an_error():
    layer = nn.Linear(3, 3)
    constraints = Constraints(layer, "")
    layer.weight_raw = layer.weight
    del layer.weight
    layer.weight = layer.weight_raw.exp()
    layer(torch.ones(3))
    with pytest.raises(InputError, match="makes its 'weight' from 'weight_raw'"):
        constraints.penalty()


def test_gains_and_biases_of_several_axes_do_not_pay():
    attention = nn.MultiheadAttention(4, 1, add_bias_kv=True)
    model = nn.ModuleList([nn.LayerNorm([4, 5]), nn.RMSNorm([4, 5]), attention])
    constraints = Constraints(model, "0")
    model[0](torch.randn(4, 5))
    expected = attention.in_proj_weight.square().sum() + attention.out_proj.weight.square().sum()
    assert constraints.terms()["weight"] == pytest.approx(expected.item())


@pytest.mark.slow
def test_a_model_that_was_compiled_first_is_told_how_to_take_the_hooks():
    torch.compiler.reset()
    model, inputs = torch.compile(mlp(), backend="eager"), torch.randn(6, 4)
    model(inputs)
    constraints = Constraints(model, "_orig_mod.2", **COSTS, weights=[])
    model(inputs)
    with pytest.raises(InputError, match=r"torch\.compiler\.reset"):
        constraints.penalty()
    torch.compiler.reset()
    expected = by_hand([model(inputs)], [])
    assert_close(constraints.penalty(), expected)


@given(st.integers(1, 300), st.integers(1, 6), st.floats(0.01, 100), st.floats(0.01, 1e4))
def test_the_default_penalty_is_bounded_whatever_the_model(width, depth, gain, loudness):
    model = nn.Sequential(*(nn.Linear(width, width) for _ in range(depth)))
    constraints = Constraints(model, "?")
    model[0].weight.data *= gain
    model(loudness * torch.randn(5, width))
    penalty, terms = constraints.penalty(), constraints.terms()
    paid = {name: getattr(constraints, f"{name}_cost") * term for name, term in terms.items()}
    assert penalty.item() == pytest.approx(sum(paid.values()), rel=1e-4)
    assert paid["activity"] < 0.1001 and paid["weight"] < 0.2501 and paid["negativity"] < 2.001


def test_a_default_is_settled_once_and_a_cost_that_is_given_or_set_is_kept():
    model = nn.Linear(300, 300)
    constraints = Constraints(model, "", weight_cost=0.01)
    constraints.negativity_cost = 7
    for loudness in torch.inf, 100:
        model(loudness * torch.randn(5, 300))
        constraints.penalty()
    settled = constraints.activity_cost
    assert settled * constraints.terms()["activity"] == pytest.approx(0.1 / 100)
    model(torch.randn(5, 300))
    constraints.penalty()
    assert (constraints.activity_cost, constraints.weight_cost) == (settled, 0.01)
    assert constraints.negativity_cost == 7
