import gzip
import socket

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from torch import distributed, nn


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


@pytest.fixture
def distribute(monkeypatch):
    """`DistributedDataParallel`, in a group of one process on the loopback interface."""
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_indextoname(1))
    distributed.init_process_group("gloo", store=distributed.HashStore(), rank=0, world_size=1)
    yield nn.parallel.DistributedDataParallel
    distributed.destroy_process_group()


@pytest.fixture
def images_of(shared):
    """`images_of("mnist", "train")`: images with pixels from 0 to 1, and their labels."""

    def read(dataset, part, count=None):
        def numbers(name, header):
            raw = gzip.decompress((shared / "data" / dataset / f"{name}-ubyte.gz").read_bytes())
            return torch.tensor(np.frombuffer(raw, np.uint8, offset=header))

        images = numbers(f"{part}-images-idx3", 16).view(-1, 1, 28, 28)[:count]
        return images / 255, numbers(f"{part}-labels-idx1", 8).long()[:count]

    return read


def downloaded(model, file):
    hub = pytest.importorskip("huggingface_hub")
    try:
        return hub.hf_hub_download(model, file)
    except OSError as error:
        pytest.skip(f"can't download {model}: {error}")


class Residual(nn.Module):
    def __init__(self, inputs, outputs):
        super().__init__()
        stride = outputs // inputs
        self.conv1 = nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False)
        self.conv2 = nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False)
        self.bn1, self.bn2 = nn.BatchNorm2d(outputs), nn.BatchNorm2d(outputs)
        shortcut = nn.Conv2d(inputs, outputs, 1, 2, bias=False), nn.BatchNorm2d(outputs)
        self.downsample = nn.Sequential(*(shortcut if stride > 1 else ()))

    def forward(self, x):
        return (self.bn2(self.conv2(self.bn1(self.conv1(x)).relu())) + self.downsample(x)).relu()


@pytest.fixture
def resnet18():
    """A function that gives ResNet-18 with timm's ImageNet weights, under timm's names."""
    state = load_file(downloaded("timm/resnet18.a1_in1k", "model.safetensors"))

    def build():
        layers = {"conv1": nn.Conv2d(3, 64, 7, 2, 3, bias=False), "bn1": nn.BatchNorm2d(64)}
        layers |= {"act1": nn.ReLU(inplace=True), "maxpool": nn.MaxPool2d(3, 2, 1)}
        for stage, (a, b) in enumerate([(64, 64), (64, 128), (128, 256), (256, 512)], start=1):
            layers[f"layer{stage}"] = nn.Sequential(Residual(a, b), Residual(b, b))
        layers |= {"pool": nn.AdaptiveAvgPool2d(1), "flat": nn.Flatten()}
        model = nn.Sequential()
        for name, layer in (layers | {"fc": nn.Linear(512, 1000)}).items():
            model.add_module(name, layer)
        model.load_state_dict(state)
        return model

    return build


@pytest.fixture
def distilgpt2():
    """The pretrained model, and a function from sentences to its keyword arguments."""
    transformers, name = pytest.importorskip("transformers"), "distilbert/distilgpt2"
    for file in "config.json", "model.safetensors", "tokenizer.json":
        downloaded(name, file)
    tokeniser = transformers.AutoTokenizer.from_pretrained(name, pad_token="<|endoftext|>")
    model = transformers.AutoModelForCausalLM.from_pretrained(name)
    return model, lambda sentences: dict(tokeniser(sentences, padding=True, return_tensors="pt"))
