"""Write the weightless ONNX graphs in deepcritical/nlp/graphs: one transformer layer for each model shape.

    pip install onnx && python -m scripts.build_graphs

`deepcritical.nlp.transformer` opens a graph once for each layer of a model, and binds that layer's weights.
"""

from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from deepcritical.nlp.catalogue import MODELS, Shape
from deepcritical.nlp.transformer import BLOCK, MAX_TOKENS

FOLDER = Path(__file__).parents[1] / "deepcritical" / "nlp" / "graphs"
END = 2**31


class Graph:
    """Collects nodes. An input is another node's output, a weight's name, or a constant."""

    def __init__(self):
        self.nodes, self.initializers = [], []

    def op(self, kind, *inputs, output=None, **attributes):
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        output = output or f"{kind}{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def constant(self, value):
        array = np.asarray(value, dtype=getattr(value, "dtype", np.int64))
        self.initializers.append(numpy_helper.from_array(array, f"constant{len(self.initializers)}"))
        return self.initializers[-1].name

    def weight(self, name, *dims, kind=TensorProto.FLOAT):
        if all(tensor.name != name for tensor in self.initializers):
            tensor = TensorProto(name=name, dims=dims, data_type=kind, data_location=TensorProto.EXTERNAL)
            tensor.external_data.add(key="location", value="bound-at-run-time")
            self.initializers.append(tensor)
        return name

    def dims(self, *parts):
        return self.op("Concat", *[part if isinstance(part, str) else [part] for part in parts], axis=0)


def quantise(g, x, width):
    """Rotate each token's vector, then round it to 8 bits on a scale of its own."""
    blocks = g.op("MatMul", g.op("Reshape", x, [-1, BLOCK]), g.weight("rotation", BLOCK, BLOCK))
    rows = g.op("Reshape", blocks, [-1, width])
    highest, lowest = (g.op(kind, rows, [1], keepdims=0) for kind in ("ReduceMax", "ReduceMin"))
    peak = g.op("Max", highest, g.op("Neg", lowest))
    scale = g.op("Add", g.op("Div", peak, np.float32(127)), np.float32(1e-12))
    zero = g.op("Expand", np.uint8(128), g.op("Shape", scale))
    return g.op("QuantizeLinear", rows, scale, zero, axis=0), g.op("Unsqueeze", scale, [1])


def dense(g, quantised, name, inputs, outputs):
    integers, scale = quantised
    product = g.op(
        "MatMulIntegerToFloat",
        integers,
        g.weight(f"{name}.weight", inputs, outputs, kind=TensorProto.INT8),
        np.float32(1),
        g.weight(f"{name}.scale", outputs),
        np.uint8(128),
        domain="com.microsoft",
    )
    return g.op("Add", g.op("Mul", product, scale), g.weight(f"{name}.bias", outputs))


def add_and_normalise(g, x, residual, name, shape):
    weights = g.weight(f"{name}.weight", shape.width), g.weight(f"{name}.bias", shape.width)
    return g.op("LayerNormalization", g.op("Add", x, residual), *weights, epsilon=shape.epsilon)


def relative_scores(g, vectors, name, shape, length):
    """DeBERTa's score of token i against the distance j - i, as [batch, head, i, j]."""
    table = g.weight(name, shape.heads, shape.width // shape.heads, 2 * MAX_TOKENS)
    last = g.op("Sub", length, [1])
    window = g.op("Slice", table, g.op("Sub", [MAX_TOKENS], length), g.op("Add", [MAX_TOKENS], length), [2])
    flat = g.op("Reshape", g.op("MatMul", vectors, window), [0, 0, -1])
    # Re-cutting the rows one column shorter shifts each by its own index, which spares a slow gather.
    row = g.op("Add", length, last)
    cut = g.op("Slice", flat, length, [END], [2])
    return g.op("Slice", g.op("Reshape", cut, g.dims(0, 0, length, row)), [0], length, [3])


def attention(g, shape):
    length = g.op("Shape", "hidden", start=1, end=2)
    split = g.dims(-1, length, shape.heads, shape.width // shape.heads)
    x = quantise(g, "hidden", shape.width)
    query, key, value = (
        g.op(
            "Transpose",
            g.op("Reshape", dense(g, x, name, shape.width, shape.width), split),
            perm=[0, 2, 1, 3],
        )
        for name in ("query", "key", "value")
    )
    scores = g.op("MatMul", query, g.op("Transpose", key, perm=[0, 1, 3, 2]))
    if shape.relative:
        by_key = g.op(
            "Transpose", relative_scores(g, key, "distance_queries", shape, length), perm=[0, 1, 3, 2]
        )
        scores = g.op(
            "Add", g.op("Add", scores, by_key), relative_scores(g, query, "distance_keys", shape, length)
        )
    weights = g.op("Softmax", g.op("Add", scores, "mask"), axis=-1)
    return g.op("Transpose", g.op("MatMul", weights, value), perm=[0, 2, 1, 3])


def layer(shape: Shape) -> onnx.ModelProto:
    """Only the first `keep` tokens come out: a classifier needs just one from its last layer."""
    g, width = Graph(), shape.width
    context = g.op("Slice", attention(g, shape), [0], "keep", [1])
    kept = g.op("Slice", "hidden", [0], "keep", [1])
    mixed = dense(g, quantise(g, context, width), "mix", width, width)
    x = add_and_normalise(g, mixed, g.op("Reshape", kept, [-1, width]), "mix_norm", shape)
    wide = g.op("Gelu", dense(g, quantise(g, x, width), "widen", width, 4 * width), domain="com.microsoft")
    narrow = dense(g, quantise(g, wide, 4 * width), "narrow", 4 * width, width)
    g.op(
        "Reshape", add_and_normalise(g, narrow, x, "narrow_norm", shape), g.op("Shape", kept), output="output"
    )
    inputs = [
        helper.make_tensor_value_info("hidden", TensorProto.FLOAT, ["batch", "tokens", width]),
        helper.make_tensor_value_info("mask", TensorProto.FLOAT, ["batch", 1, 1, "tokens"]),
        helper.make_tensor_value_info("keep", TensorProto.INT64, [1]),
    ]
    output = helper.make_tensor_value_info("output", TensorProto.FLOAT, ["batch", "kept", width])
    return helper.make_model(
        helper.make_graph(g.nodes, shape.name, inputs, [output], g.initializers),
        opset_imports=[helper.make_opsetid("", 18), helper.make_opsetid("com.microsoft", 1)],
        ir_version=9,
    )


if __name__ == "__main__":
    for each in {model.shape for model in MODELS}:
        (FOLDER / f"{each.name}.onnx").write_bytes(layer(each).SerializeToString())
