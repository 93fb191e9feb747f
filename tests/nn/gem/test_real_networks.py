"""Networks that are not perceptrons: attention, residual blocks and convolutions."""

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch import nn
from torch.nn import functional
from torch.testing import assert_close
from torch.utils._python_dispatch import TorchDispatchMode

from neuropriors.nn.gem import count_parameters, encode, load, save, summary, to_dense

KINDS = ["gem", "sgem", "random_basis"]


def lenet():
    return nn.Sequential(
        *(nn.Conv2d(1, 6, 5, padding=2), nn.ReLU(), nn.MaxPool2d(2)),
        *(nn.Conv2d(6, 16, 5), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten()),
        *(nn.Linear(400, 120), nn.ReLU(), nn.Linear(120, 84), nn.ReLU(), nn.Linear(84, 10)),
    )


class Block(nn.Module):
    def __init__(self):
        super().__init__()
        self.norm, self.qkv, self.out = nn.LayerNorm(16), nn.Linear(16, 48), nn.Linear(16, 16)
        self.mlp = nn.Sequential(nn.LayerNorm(16), nn.Linear(16, 36), nn.GELU(), nn.Linear(36, 16))

    def forward(self, x):
        query, key, value = self.qkv(self.norm(x)).chunk(3, dim=-1)
        x = x + self.out(functional.scaled_dot_product_attention(query, key, value))
        return x + self.mlp(x)


def transformer():
    return nn.Sequential(Block(), Block(), nn.Flatten(), nn.Linear(80, 10))


def pytorchs_transformer():
    block = nn.TransformerEncoderLayer(16, 2, 36, dropout=0.0, batch_first=True)
    return nn.Sequential(nn.TransformerEncoder(block, 2), nn.Flatten(), nn.Linear(80, 10))


NETWORKS = [(lenet, (1, 28, 28)), (transformer, (5, 16)), (pytorchs_transformer, (5, 16))]


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("network", "shape"), NETWORKS)
def test_a_network_trains_saves_reloads_and_turns_dense(network, shape, kind, tmp_path):
    model = encode(network(), kind, 8, convolutions=True)
    inputs, labels = torch.randn(8, *shape), torch.arange(8)
    optimiser, losses = torch.optim.Adam(model.parameters(), lr=0.003), []
    for _ in range(10):
        optimiser.zero_grad()
        losses.append(functional.cross_entropy(model(inputs), labels))
        losses[-1].backward()
        optimiser.step()
    assert losses[-1] < losses[0]
    assert all(parameter.grad is not None for parameter in model.parameters())

    save(model, tmp_path / "model.safetensors")
    reloaded = load(network(), tmp_path / "model.safetensors")
    assert torch.equal(reloaded(inputs), model(inputs))
    assert count_parameters(reloaded) == count_parameters(model) == summary(model).learned.sum()
    assert summary(model).dense.sum() == count_parameters(network())
    dense = network().eval()
    dense.load_state_dict(to_dense(reloaded).state_dict())
    with torch.no_grad():
        assert_close(dense(inputs), model.eval()(inputs), atol=1e-4, rtol=1e-4)


@pytest.mark.slow
def test_lenet_with_encoded_convolutions_reaches_90_percent_on_mnist(images_of):
    model = encode(lenet(), "gem", 10, convolutions=True)
    images, labels = images_of("mnist", "train")
    optimiser = torch.optim.Adam(model.parameters(), lr=0.02)
    for batch in torch.randperm(len(images)).split(64)[:400]:
        optimiser.zero_grad()
        functional.cross_entropy(model(images[batch]), labels[batch]).backward()
        optimiser.step()
    images, labels = images_of("mnist", "t10k")
    with torch.no_grad():
        guesses = torch.cat([model(batch).argmax(1) for batch in images.split(500)])
    assert (guesses == labels).float().mean() > 0.9
    assert count_parameters(model) < count_parameters(lenet()) / 6


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_gpt2s_conv1d_layers_are_encoded_saved_and_made_dense_again(kind, tmp_path):
    transformers = pytest.importorskip("transformers")
    config = transformers.GPT2Config(vocab_size=50, n_positions=8, n_embd=16, n_layer=2, n_head=2)

    def gpt2():
        return transformers.GPT2LMHeadModel(config).eval()

    model, tokens = encode(gpt2(), kind, 4), torch.randint(50, (3, 8))
    assert summary(model).encoded.sum() == 2 * 4
    assert summary(model).dense.sum() == count_parameters(gpt2()) > count_parameters(model)
    assert model.lm_head.weight is model.transformer.wte.weight

    save(model, tmp_path / "gpt2.safetensors")
    reloaded, plain = load(gpt2(), tmp_path / "gpt2.safetensors"), gpt2()
    plain.load_state_dict(to_dense(model).state_dict())
    for version in reloaded, plain, to_dense(model):
        assert_close(version(tokens).logits, model(tokens).logits, atol=1e-4, rtol=1e-4)


def test_the_summary_names_each_weight_that_was_left_alone_and_says_why():
    model = nn.ModuleDict({"words": nn.Embedding(50, 16), "attend": nn.MultiheadAttention(16, 2)})
    model.update({"norm": nn.LayerNorm(16), "conv": nn.Conv1d(2, 2, 1)})
    model.update({name: nn.Linear(16, 50) for name in ("frozen", "excluded", "head")})
    model.head.weight = model.words.weight
    model.frozen.requires_grad_(False)
    table = summary(encode(model, "gem", 3, exclude="excluded")).set_index("layer")
    left = table[table.left_alone != ""]
    reasons = {"words": "type", "attend": "type", "conv": "convolutions=True", "frozen": "frozen"}
    reasons |= {"excluded": "not chosen", "head": "tied"}
    assert left.index.tolist() == list(reasons)
    assert all(word in left.reason[name] for name, word in reasons.items())
    assert left.left_alone["attend"] == "in_proj_weight"
    assert table.encoded["attend.out_proj"]


def test_only_layers_that_share_neurons_share_an_identity():
    first, second, _, readout = encode(transformer(), "gem", 4)
    assert first.qkv.rule is second.mlp[3].rule is readout.rule
    assert first.mlp[1].post is first.mlp[3].pre
    assert first.out.post is not first.mlp[1].pre
    assert first.mlp[3].post is not second.qkv.pre


def test_a_query_and_a_key_chain_by_size_unless_told_otherwise():
    def heads(**options):
        layers = nn.ModuleDict({"query": nn.Linear(9, 9), "key": nn.Linear(9, 9)})
        return encode(layers, "gem", 2, **options).values()

    query, key = heads()
    assert query.post is key.pre
    query, key = heads(chain=False)
    assert query.post is not key.pre


def test_layers_on_either_side_of_an_excluded_one_share_no_neurons():
    model = encode(nn.Sequential(*(nn.Linear(9, 9) for _ in range(3))), "gem", 2, exclude="1")
    assert model[0].post is not model[2].pre


@pytest.mark.parametrize(
    ("network", "options", "expected"),
    [
        (lenet, {}, ["7", "9", "11"]),
        (lenet, {"include": ["3", "7"]}, ["3", "7"]),
        (lenet, {"convolutions": True, "exclude": ["0", "11"]}, ["3", "7", "9"]),
        (transformer, {"include": "*.mlp", "exclude": "1"}, ["0.mlp.1", "0.mlp.3"]),
    ],
)
def test_include_and_exclude_choose_layers(network, options, expected):
    assert (
        summary(encode(network(), "gem", 3, **options)).query("encoded").layer.tolist() == expected
    )


@given(
    st.sampled_from(KINDS),
    st.integers(1, 3),
    st.sampled_from([{"padding": "same", "dilation": 2}, {"padding": 1, "stride": 2}, {}]),
    st.sampled_from(["zeros", "reflect", "circular", "replicate"]),
    st.integers(1, 2),
    st.booleans(),
)
def test_a_convolution_computes_what_pytorchs_does(kind, rank, geometry, mode, groups, bias):
    kernel, convolution = (2, 3, 1)[:rank], getattr(nn, f"Conv{rank}d")
    dense = convolution(4, 6, kernel, padding_mode=mode, groups=groups, bias=bias, **geometry)
    layer = encode(dense.double(), kind, 3, convolutions=True, width=1, seed=0)
    dense.weight.data = layer.weight.detach().clone()
    if bias:
        dense.bias.data = layer.bias.detach().clone()
    inputs = torch.randn(2, 4, *[6] * rank, dtype=torch.float64)
    assert_close(layer(inputs), dense(inputs))
    assert_close(to_dense(layer)(inputs), dense(inputs))


def test_a_kernels_channels_and_offsets_are_its_input_neurons():
    layer = encode(nn.Conv2d(3, 8, (2, 5)), "gem", 4, convolutions=True)
    pre, post = layer.pre.expression.view(3, 2, 5, 4), layer.post.expression
    rule = torch.einsum("cyxg,gh,oh->ocyx", pre, layer.rule, post)
    assert_close(layer.weight, rule / rule.std() * (2 / 30) ** 0.5)
    assert encode(nn.Conv2d(3, 8, (2, 5)), "sgem", 4, convolutions=True).pre.grid == (6, 5)


@pytest.mark.parametrize("kind", ["gem", "sgem"])
def test_training_builds_no_tensor_of_the_weights_size(kind):
    sizes = []

    class Sizes(TorchDispatchMode):
        def __torch_dispatch__(self, func, types, args=(), kwargs=None):
            result = func(*args, **kwargs or {})
            sizes.extend([result.numel()] if isinstance(result, torch.Tensor) else [])
            return result

    layer = encode(nn.Linear(400, 300), kind, 5)
    with Sizes():
        (layer(torch.randn(8, 400)).sum() + layer.weight_energy()).backward()
    assert max(sizes) < 400 * 300 / 10


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*torch.jit.*")
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("network", "shape"), [NETWORKS[0], NETWORKS[2]])
def test_a_model_scripts_compiles_and_exports(network, shape, kind):
    model, inputs = encode(network(), kind, 4, convolutions=True), torch.randn(2, *shape)
    torch.compiler.reset()
    compiled = torch.compile(model, backend="eager", fullgraph=True)
    exported = torch.export.export(model, (inputs,)).module()
    # TorchScript's attention won't take a bias that might be None, as a generated one might.
    scripts = (network, kind) != (pytorchs_transformer, "random_basis")
    for version in [compiled, exported, *([torch.jit.script(model)] if scripts else [])]:
        assert_close(version(inputs), model(inputs), atol=1e-4, rtol=1e-4)
