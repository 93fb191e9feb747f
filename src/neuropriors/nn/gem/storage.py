"""An encoded model and its encoding arguments, in one safetensors file."""

import copy
import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from neuropriors.errors import InputError
from neuropriors.nn.gem.checks import checked_grids
from neuropriors.nn.gem.genome import RECORD, Genome, generate_layers, install
from neuropriors.nn.gem.operations import GeneratedLayer
from neuropriors.nn.gem.selection import check_weights, is_encodable
from neuropriors.nn.names import check_model, find_layers

FORMAT = 1
METADATA_KEY = "neuropriors"


def save(model: nn.Module, path: str | PathLike[str]) -> None:
    """Write an encoded model's tensors and encoding arguments to one safetensors file.

    Parameters
    ----------
    model : torch.nn.Module
        A model that `encode` was called on, or that contains such models.
    path : str or path
        A file that is there already is replaced only once the new one is whole.

    Examples
    --------
    >>> from neuropriors.nn.gem import encode
    >>> model = encode(nn.Linear(64, 10), "sgem", genes=5, seed=0)
    >>> with TemporaryDirectory() as folder:
    ...     save(model, f"{folder}/model.safetensors")
    ...     load(nn.Linear(64, 10), f"{folder}/model.safetensors").weight.equal(model.weight)
    True
    """
    check_model(model)
    path, genomes = Path(path), _genomes(model)
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"Can't write {path}: give the name of a file in a folder that exists.")
    tensors, aliases, first_keys = {}, {}, dict[int, str]()
    for key, tensor in model.state_dict(keep_vars=True).items():
        if not isinstance(tensor, Tensor) or tensor.is_meta:
            raise InputError(f"The model's {key!r} is no tensor with values, so it can't be saved.")
        if first_keys.setdefault(id(tensor), key) == key:
            tensors[key] = tensor.detach().to("cpu", copy=True).contiguous()
        else:
            aliases[key] = first_keys[id(tensor)]
    frozen = [name for name, tensor in model.named_parameters() if not tensor.requires_grad]
    record = {"format": FORMAT, "genomes": genomes, "aliases": aliases, "frozen": frozen}
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        save_file(tensors, draft, {METADATA_KEY: json.dumps(record)})
        draft.replace(path)


def load(model: nn.Module, path: str | PathLike[str]) -> nn.Module:
    """Encode a model, in place, as the saved one was, and give it the saved tensors.

    Parameters
    ----------
    model : torch.nn.Module
        The architecture as it was before `encode`, or one that is encoded as the saved one was.
        It keeps its device and precision, and stays as it is if `InputError` is raised.
    path : str or path
        A file that `save` wrote.

    Returns
    -------
    torch.nn.Module
        `model` itself, or its replacement if it is a bare layer. What was frozen is frozen again.

    Examples
    --------
    >>> from neuropriors.nn.gem import encode
    >>> with TemporaryDirectory() as folder:
    ...     save(encode(nn.Linear(64, 10), "random_basis", genes=5), f"{folder}/model.safetensors")
    ...     load(nn.Linear(64, 10), f"{folder}/model.safetensors")
    BasisLinear(64 -> 10, genes=5)
    """
    check_model(model)
    record, state = _read(Path(path))
    try:
        # PyTorch loads what fits before it reports what doesn't, so a copy goes first.
        _restore(copy.deepcopy(model), record, state)
    except (InputError, RuntimeError) as error:
        raise InputError(f"{path} does not fit this model. {error}") from error
    return _restore(model, record, state)


def _genomes(model: nn.Module) -> list[dict[str, Any]]:
    """Every genome in the model, each with the name of the module that `encode` was given."""
    genomes = [
        {"module": name} | asdict(genome)
        for name, module in model.named_modules()
        for genome in vars(module).get(RECORD, [])
    ]
    recorded = {
        ".".join(filter(None, [genome["module"], name]))
        for genome in genomes
        for chain in genome["chains"]
        for name in chain
    }
    modules = dict(model.named_modules(remove_duplicate=False))
    encoded = {module for module in modules.values() if isinstance(module, GeneratedLayer)}
    if not encoded:
        raise InputError("The model is not encoded. Call encode first, or save its state_dict.")
    if {modules.get(name) for name in recorded} != encoded:
        raise InputError(
            "These are not the layers that encode made: some have been moved or removed since. "
            "Save the model that encode returned, or this one's state_dict."
        )
    return genomes


def _read(path: Path) -> tuple[dict[str, Any], dict[str, Tensor]]:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    way_out = "If it holds a state_dict, encode the model as before and call load_state_dict."
    try:
        with safe_open(path, framework="pt") as file:
            text = (file.metadata() or {}).get(METADATA_KEY)
            state = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118 (no dict)
    except SafetensorError as error:
        raise InputError(f"{path} is not a whole safetensors file ({error}). {way_out}") from error
    if text is None:
        raise InputError(f"{path} has no encoding arguments, so save did not write it. {way_out}")
    record = json.loads(text)
    if record["format"] > FORMAT:
        raise InputError(
            f"{path} has format {record['format']}, and this version of neuropriors reads up to "
            f"{FORMAT}. Upgrade it."
        )
    return record, state | {alias: state[key] for alias, key in record["aliases"].items()}


def _restore(model: nn.Module, record: Mapping[str, Any], state: Mapping[str, Tensor]) -> nn.Module:
    if not any(isinstance(module, GeneratedLayer) for module in model.modules()):
        for saved in record["genomes"]:
            name = saved["module"]
            (part,) = find_layers(model, name, "The file").values()
            encoded = _encode_as(part, {key: saved[key] for key in saved.keys() - {"module"}})
            if name:
                parent, _, child = name.rpartition(".")
                setattr(model.get_submodule(parent), child, encoded)
            else:
                model = encoded
    model.load_state_dict(state, assign=any(tensor.is_meta for tensor in model.parameters()))
    for name, parameter in model.named_parameters():
        if name in record["frozen"]:
            parameter.requires_grad_(False)
    return model


def _encode_as(model: nn.Module, arguments: dict[str, Any]) -> nn.Module:
    names = [name for chain in arguments["chains"] for name in chain]
    layers = {}
    for name in names:
        (layer,) = find_layers(model, name, "The file").values()
        if not is_encodable(layer):
            raise InputError(f"Layer {name!r} is a {type(layer).__name__}, which can't be encoded.")
        layers[name] = layer
    check_weights(layers)
    # An S-GEM's tensors have the same shapes at any size of layer, so only its grids can tell.
    chains = [[layers[name] for name in chain] for chain in arguments["chains"]]
    genome = replace(Genome(**arguments), grids=checked_grids(chains, arguments["grids"]))
    return install(model, genome, generate_layers(genome, layers, seed=0))
