"""Read tensors from a safetensors file without keeping the file in memory."""

import json
import math
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_TYPES = {"F16": "<f2", "F32": "<f4"}


class Weights:
    """Tensors by name, less the architecture's prefix. Raises ValueError for a damaged file."""

    def __init__(self, path: Path) -> None:
        self._path = path
        size = path.stat().st_size
        with path.open("rb") as file:
            header_size = int.from_bytes(file.read(8), "little")
            header = json.loads(file.read(min(header_size, 1_000_000)))
        header.pop("__metadata__", None)
        self._start = 8 + header_size
        self._tensors = {name.removeprefix("bert.").removeprefix("deberta."): header[name] for name in header}
        if self._start + max(tensor["data_offsets"][1] for tensor in header.values()) != size:
            raise ValueError("the file is cut short")

    def __getitem__(self, name: str) -> Floats:
        offset, dtype, shape = self._locate(name)
        return (
            np.fromfile(self._path, dtype, math.prod(shape), offset=offset).reshape(shape).astype(np.float32)
        )

    def rows(self, name: str, indices: NDArray[np.int64]) -> Floats:
        """Look rows up on disk: a word table takes up to 400 MB, and a text needs a few hundred rows."""
        offset, dtype, shape = self._locate(name)
        return np.asarray(np.memmap(self._path, dtype, "r", offset, shape)[indices], dtype=np.float32)

    def _locate(self, name: str) -> tuple[int, str, tuple[int, ...]]:
        tensor = self._tensors[name]
        return self._start + tensor["data_offsets"][0], _TYPES[tensor["dtype"]], tuple(tensor["shape"])
