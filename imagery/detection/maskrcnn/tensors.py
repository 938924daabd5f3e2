"""Reads published weights from a file or from Hugging Face, and runs no code that they hold."""

import pickle
import re
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import torch
from detectron2.checkpoint.c2_model_loading import convert_c2_detectron_names
from huggingface_hub import hf_hub_download
from torch import Tensor

from core.errors import EavesError

type Tensors = dict[str, Tensor]

SUFFIXES = (".safetensors", ".pth", ".pt", ".bin", ".pkl")
HUB_FILE = "model.safetensors"
HUB_MODEL = re.compile(r"\w[\w.-]*/\w[\w.-]*")
PLAIN_DATA = {
    "_codecs.encode",
    "collections.OrderedDict",
    "numpy.dtype",
    "numpy.ndarray",
    *(
        f"numpy.{core}.{name}"
        for core in ("core", "_core")
        for name in ("multiarray._reconstruct", "multiarray.scalar", "numeric._frombuffer")
    ),
}


class _ArrayUnpickler(pickle.Unpickler):
    """detectron2 publishes its models as pickles of NumPy arrays."""

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" not in PLAIN_DATA:
            raise pickle.UnpicklingError(f"it would run {module}.{name}")
        return super().find_class(module, name)


def read_tensors(source: str) -> tuple[Tensors, str]:
    """The tensors by name, and the framework that a detectron2 file says they came from."""
    path = _file(source)
    try:
        saved = _load(path)
        tensors = next(
            (saved[key] for key in ("model", "state_dict", "blobs") if key in saved), saved
        )
        tensors = {
            name: torch.tensor(value) if isinstance(value, np.ndarray) else value
            for name, value in tensors.items()
            if isinstance(value, np.ndarray | Tensor) and not name.endswith("_momentum")
        }
        if "conv1_w" in tensors:  # detectron2's ImageNet models keep Caffe2's names.
            tensors, _ = convert_c2_detectron_names(tensors)
        return tensors, str(saved.get("__author__", ""))
    except Exception as error:  # A damaged pickle can raise anything.
        raise EavesError(
            f"{path.name} is damaged, or holds more than weights, such as code, which Eaves never "
            "runs. Give a safetensors file, a torch state dict or a model from detectron2's zoo."
        ) from error


def _load(path: Path) -> Any:
    if path.suffix == ".safetensors":
        return safetensors.torch.load_file(path)
    if path.suffix == ".pkl":
        with path.open("rb") as file:
            return _ArrayUnpickler(file, encoding="latin1").load()
    return torch.load(path, "cpu", weights_only=True)


def _file(source: str) -> Path:
    path = Path(source)
    if path.exists() or source.endswith(SUFFIXES) or not HUB_MODEL.fullmatch(source):
        path = path / HUB_FILE if path.is_dir() else path
        if not path.is_file():
            raise EavesError(
                f"There is no {path}. Give a file of weights, a detector's folder, or a model on "
                "Hugging Face, such as timm/resnet50.a1_in1k."
            )
        return path
    try:
        return Path(hf_hub_download(source, HUB_FILE))
    except Exception as error:  # The hub's errors and its HTTP client's have no narrower base.
        raise EavesError(
            f"{source} is no file, and its {HUB_FILE} cannot be downloaded from Hugging Face. "
            "Check the name and the connection, or download the file and give its path."
        ) from error
