"""An encoded model and its encoding arguments, in one safetensors file."""

import copy
import hashlib
import json
import shutil
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import safetensors.torch
import torch
from safetensors import SafetensorError, safe_open
from torch import Tensor, nn

from neuropriors.errors import InputError
from neuropriors.nn.gem.checks import check_not_distributed, checked_grids
from neuropriors.nn.gem.genome import RECORD, Genome, generate_layers, install
from neuropriors.nn.gem.layers import GeneratedLayer
from neuropriors.nn.gem.selection import check_layers
from neuropriors.nn.modules import check_model, layer_at

FORMAT = 1
METADATA_KEY = "neuropriors"
# The names under which torch.compile and the data-parallel wrappers hold a model.
WRAPPED = "_orig_mod", "module"


def save(model: nn.Module, path: str | PathLike[str]) -> None:
    """Write an encoded model's tensors and encoding arguments to one safetensors file.

    Parameters
    ----------
    model : torch.nn.Module
        A model that `encode` was called on, or that contains such models, as a compiled or
        distributed one does.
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
    path, genomes = Path(path).resolve(), _genomes(model)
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
    metadata = {METADATA_KEY: json.dumps(record | {"sha256": _checksum(record, tensors)})}
    with TemporaryDirectory(dir=path.parent) as folder:
        draft = Path(folder, path.name)
        # safetensors' own writer makes a file that only its owner can read.
        draft.write_bytes(safetensors.torch.save(tensors, metadata))
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)


def load(model: nn.Module, path: str | PathLike[str]) -> nn.Module:
    """Encode a model, in place, as the saved one was, and give it the saved tensors.

    Parameters
    ----------
    model : torch.nn.Module
        The architecture as it was before `encode`, or one that is encoded as the saved one was.
        It keeps its device and precision, and stays as it is if `InputError` is raised.
    path : str or path
        A file that `save` wrote. Either model may be compiled or distributed, or not.

    Returns
    -------
    torch.nn.Module
        `model` itself, or its replacement if it is a bare layer. What was frozen is frozen again.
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
    recorded = [f"{g['module']}.{name}" for g in genomes for chain in g["chains"] for name in chain]
    modules = dict(model.named_modules(remove_duplicate=False))
    encoded = {module for module in modules.values() if isinstance(module, GeneratedLayer)}
    if not encoded:
        raise InputError("The model is not encoded. Call encode first, or save its state_dict.")
    if {modules.get(name.strip(".")) for name in recorded} != encoded:
        raise InputError(
            "These are not the layers that encode made: some have been moved or removed since. "
            "Save the model that encode returned, or this one's state_dict."
        )
    return genomes


def _checksum(record: Mapping[str, Any], tensors: Mapping[str, Tensor]) -> str:
    digest = hashlib.sha256(json.dumps(record, sort_keys=True).encode())
    for key, tensor in sorted(tensors.items()):
        digest.update(f"{key} {tensor.dtype} {list(tensor.shape)}".encode())
        digest.update(tensor.reshape(-1).view(torch.uint8).numpy().data)
    return digest.hexdigest()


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
    damaged = InputError(f"{path} is damaged: it has changed since it was saved.")
    try:
        record = json.loads(text)
        version = record["format"]
    except (json.JSONDecodeError, KeyError) as error:
        raise damaged from error
    if version > FORMAT:
        raise InputError(
            f"{path} has format {version}, and this version of neuropriors reads up to {FORMAT}. "
            "Upgrade it."
        )
    is_from_before_checksums = record.keys() == {"format", "genomes", "aliases", "frozen"}
    if not is_from_before_checksums and record.pop("sha256", None) != _checksum(record, state):
        raise damaged
    return record, state | {alias: state[key] for alias, key in record["aliases"].items()}


def _own_names(saved: Iterable[str], own: Iterable[str]) -> list[str]:
    """Each saved name as this model has it, if they differ only in wrappers. The last wins."""

    def unwrapped(name: str) -> tuple[str, ...]:
        return tuple(part for part in name.split(".") if part and part not in WRAPPED)

    known = {name: unwrapped(name) for name in own}
    last = {plain: name for name, plain in known.items()}
    return [name if name in known else last.get(unwrapped(name), name) for name in saved]


def _restore(model: nn.Module, record: Mapping[str, Any], state: Mapping[str, Tensor]) -> nn.Module:
    if not any(isinstance(module, GeneratedLayer) for module in model.modules()):
        check_not_distributed(model)
        for saved in record["genomes"]:
            (name,) = _own_names([saved["module"]], reversed(dict(model.named_modules())))
            encoded = _encode_as(layer_at(model, name), saved)
            if name:
                model.set_submodule(name, encoded)
            else:
                model = encoded
    optional = (f"{name}.own_bias" for name, _ in model.named_modules())  # of a random basis
    keys = _own_names(state, [*model.state_dict(), *optional])
    is_meta = any(tensor.is_meta for tensor in model.parameters())
    model.load_state_dict(dict(zip(keys, state.values(), strict=True)), assign=is_meta)
    for name in _own_names(record["frozen"], keys):
        model.get_parameter(name).requires_grad_(False)
    return model


def _encode_as(model: nn.Module, saved: Mapping[str, Any]) -> nn.Module:
    known = dict(model.named_modules(remove_duplicate=False))
    chains = [_own_names(chain, known) for chain in saved["chains"]]
    layers = {name: layer_at(model, name) for chain in chains for name in chain}
    check_layers(layers)
    # An S-GEM's tensors have the same shapes at any size of layer, so only its grids can tell.
    grids = checked_grids([[layers[name] for name in chain] for chain in chains], saved["grids"])
    genome = Genome(**{key: value for key, value in saved.items() if key != "module"})
    genome = replace(genome, chains=chains, grids=grids)
    return install(model, genome, generate_layers(genome, layers, seed=0))
