"""Run a BERT or DeBERTa encoder on onnxruntime, in 8-bit arithmetic, straight from its published weights.

Plain 8-bit quantisation ruins these models, because a few channels are far larger than the rest. Here
activations and weights are first turned by the same orthogonal matrix, which leaves their product unchanged
and spreads those channels out. Each token has its own scale, so no text affects another in its batch.
"""

import threading
from collections.abc import Iterator, Sequence
from functools import reduce
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from deepcritical.nlp.catalogue import Model, Shape
from deepcritical.nlp.weights import Floats, Weights

MAX_TOKENS = 256
BLOCK = 64

_ROTATION = (reduce(np.kron, [np.array([[1, 1], [1, -1]])] * 6) / np.sqrt(BLOCK)).astype(np.float32)
# Seven bits: with eight, sums of products overflow on x86 processors that lack VNNI.
_LARGEST_WEIGHT = 63
_BATCH_TOKENS = 384
_LONGEST_TEXT = 20 * MAX_TOKENS
_DISTANCE_BUCKETS, _FARTHEST = 256, 511

Text = str | tuple[str, str]


class Transformer:
    def __init__(self, model: Model, weights: Path, tokenizer: Path, threads: int) -> None:
        from tokenizers import Tokenizer, Truncation

        self.weights = Weights(weights)
        self._shape = model.shape
        template = Tokenizer.from_file(str(tokenizer))
        template.truncation, template.padding = Truncation(MAX_TOKENS), None
        self._tokenizer = template.compile()
        del template
        self._layers = [
            _open_layer(model.shape, _layer_weights(self.weights, model.shape, index), threads)
            for index in range(model.layers)
        ]
        self._lock = (
            threading.Lock()
        )  # One batch at a time keeps to the user's thread count, and bounds memory.

    def mean_states(self, texts: Sequence[Text]) -> Floats:
        """The last layer's output averaged over tokens, as [text, width]."""
        result = np.zeros((len(texts), self._shape.width), np.float32)
        for rows, hidden, mask in self._batches(texts):
            for layer in self._layers:
                hidden = self._run(layer, hidden, mask, MAX_TOKENS)
            result[rows] = (hidden * mask[..., None]).sum(axis=1) / mask.sum(axis=1, keepdims=True)
        return result

    def first_states(self, texts: Sequence[Text]) -> Floats:
        """The last layer's output for the classification token, as [text, width]."""
        result = np.zeros((len(texts), self._shape.width), np.float32)
        for rows, hidden, mask in self._batches(texts):
            for layer in self._layers[:-1]:
                hidden = self._run(layer, hidden, mask, MAX_TOKENS)
            result[rows] = self._run(self._layers[-1], hidden, mask, keep=1)[:, 0]
        return result

    def _run(self, layer: Any, hidden: Floats, mask: NDArray[np.bool_], keep: int) -> Floats:
        bias = np.where(mask, np.float32(0), np.float32(-1e4))[:, None, None, :]
        with self._lock:
            output: Floats = layer.run(None, {"hidden": hidden, "mask": bias, "keep": np.array([keep])})[0]
        return output

    def _batches(self, texts: Sequence[Text]) -> Iterator[tuple[list[int], Floats, NDArray[np.bool_]]]:
        """Embedded tokens for texts of like length, so that little time goes on padding."""
        encodings = [self._tokenizer.encode_batch([_printable(text)])[0] for text in texts]
        lengths = [len(encoding.ids) for encoding in encodings]
        waiting = sorted(range(len(texts)), key=lambda row: -lengths[row])
        while waiting:
            longest = lengths[waiting[0]]
            rows = [row for row in waiting[: _BATCH_TOKENS // longest] if lengths[row] >= 0.85 * longest]
            del waiting[: len(rows)]
            mask = np.arange(longest) < np.array([lengths[row] for row in rows])[:, None]
            ids, segments = np.zeros((2, *mask.shape), np.int64)
            ids[mask] = np.concatenate([encodings[row].ids for row in rows])
            segments[mask] = np.concatenate([encodings[row].type_ids for row in rows])
            yield rows, self._embed(ids, segments), mask

    def _embed(self, ids: NDArray[np.int64], segments: NDArray[np.int64]) -> Floats:
        vectors = self.weights.rows("embeddings.word_embeddings.weight", ids)
        if not self._shape.relative:
            vectors += self.weights.rows("embeddings.position_embeddings.weight", np.arange(ids.shape[1]))
            vectors += self.weights["embeddings.token_type_embeddings.weight"][segments]
        return _normalise(vectors, self.weights, "embeddings.LayerNorm", self._shape)


def linear(vectors: Floats, weights: Weights, name: str) -> Floats:
    # einsum, because `@` would wake NumPy's own pool of spinning threads.
    product: Floats = np.einsum("...i,oi->...o", vectors, weights[f"{name}.weight"])
    return product + weights[f"{name}.bias"]


def _printable(text: Text) -> Any:
    """The tokenizer refuses lone surrogates, which PDF text can hold."""
    if isinstance(text, tuple):
        return tuple(map(_printable, text))
    return text[:_LONGEST_TEXT].encode(errors="replace").decode()


def _normalise(vectors: Floats, weights: Weights, name: str, shape: Shape) -> Floats:
    centred = vectors - vectors.mean(axis=-1, keepdims=True)
    scaled: Floats = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + shape.epsilon)
    return scaled * weights[f"{name}.weight"] + weights[f"{name}.bias"]


def _open_layer(shape: Shape, tensors: dict[str, NDArray[Any]], threads: int) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    # Each layer is a session: an arena and busy-waiting threads for each would waste memory and cores.
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    arrays = [np.ascontiguousarray(tensor) for tensor in tensors.values()]
    values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in arrays]
    options.add_external_initializers(list(tensors), values)
    graph = (files("deepcritical.nlp") / "graphs" / f"{shape.name}.onnx").read_bytes()
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])


def _layer_weights(weights: Weights, shape: Shape, index: int) -> dict[str, NDArray[Any]]:
    """One layer's tensors, under the names that its graph gives them."""
    layer = f"encoder.layer.{index}"
    attention = f"{layer}.attention.self.{{}}" + ("_proj" if shape.relative else "")
    # Attention's scaling is folded into the queries. DeBERTa sums three scores, and scales for that.
    temperature = float(shape.width // shape.heads * (3 if shape.relative else 1)) ** -0.5
    tensors: dict[str, NDArray[Any]] = {"rotation": _ROTATION}
    for name, source, factor in [
        ("query", attention.format("query"), temperature),
        ("key", attention.format("key"), 1),
        ("value", attention.format("value"), 1),
        ("mix", f"{layer}.attention.output.dense", 1),
        ("widen", f"{layer}.intermediate.dense", 1),
        ("narrow", f"{layer}.output.dense", 1),
    ]:
        tensors[f"{name}.weight"], scale = _quantise(weights[f"{source}.weight"])
        tensors[f"{name}.scale"], tensors[f"{name}.bias"] = scale * factor, weights[f"{source}.bias"] * factor
    for part in ("weight", "bias"):
        tensors[f"mix_norm.{part}"] = weights[f"{layer}.attention.output.LayerNorm.{part}"]
        tensors[f"narrow_norm.{part}"] = weights[f"{layer}.output.LayerNorm.{part}"]
    if shape.relative:
        distances = np.arange(-MAX_TOKENS, MAX_TOKENS)
        tensors["distance_keys"] = _distance_table(weights, shape, attention.format("key"), -distances)
        tensors["distance_queries"] = (
            _distance_table(weights, shape, attention.format("query"), distances) * temperature
        )
    return tensors


def _quantise(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    rotated = (matrix.reshape(-1, BLOCK) @ _ROTATION).reshape(matrix.shape)
    scale = np.abs(rotated).max(axis=1) / _LARGEST_WEIGHT + np.float32(1e-12)
    return np.rint(rotated / scale[:, None]).astype(np.int8).T, scale


def _distance_table(weights: Weights, shape: Shape, projection: str, distances: NDArray[np.int64]) -> Floats:
    """DeBERTa's projected embedding of each distance, as [head, channel, distance]."""
    near = _DISTANCE_BUCKETS // 2  # Beyond this, distances share buckets of growing size.
    size = np.abs(distances)
    far = near + np.ceil(np.log(np.maximum(size, near) / near) / np.log(_FARTHEST / near) * (near - 1))
    buckets = (np.sign(distances) * np.where(size <= near, size, far)).astype(int) + _DISTANCE_BUCKETS
    vectors = _normalise(weights["encoder.rel_embeddings.weight"], weights, "encoder.LayerNorm", shape)[
        buckets
    ]
    table: Floats = weights[f"{projection}.weight"] @ vectors.T + weights[f"{projection}.bias"][:, None]
    return table.reshape(shape.heads, -1, len(distances))
