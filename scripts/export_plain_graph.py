"""Export the entailment model the ordinary way, less its weights, for benchmarks.reading_speed.

pip install torch transformers onnx && python -m scripts.export_plain_graph
"""

import gzip
import io
from pathlib import Path

import onnx
import torch
from transformers import AutoModelForSequenceClassification

from deepcritical.nlp.catalogue import ENTAILMENT

TARGET = Path(__file__).parents[1] / "benchmarks" / "plain_entailment.onnx.gz"


class WithState(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        self.model = model

    def forward(self, ids):
        output = self.model(ids, output_hidden_states=True)
        return output.logits, output.hidden_states[-1][:, 0]


def main():
    source = ENTAILMENT["full"]
    model = AutoModelForSequenceClassification.from_pretrained(source.name, revision=source.revision)
    buffer = io.BytesIO()
    torch.onnx.export(
        WithState(model.float()).eval(),
        (torch.ones(1, 20, dtype=torch.long),),
        buffer,
        input_names=["ids"],
        dynamic_axes={"ids": {1: "tokens"}},
        export_params=False,
        do_constant_folding=False,
        dynamo=False,
    )
    exported = onnx.load_from_string(buffer.getvalue())
    # The weights come out as inputs. As initializers, onnxruntime folds and packs them as in a full export.
    for weight in exported.graph.input[1:]:
        dims = [dim.dim_value for dim in weight.type.tensor_type.shape.dim]
        tensor = exported.graph.initializer.add(name=weight.name, dims=dims, data_type=onnx.TensorProto.FLOAT)
        tensor.data_location = onnx.TensorProto.EXTERNAL
        tensor.external_data.add(key="location", value="bound-at-run-time")
    del exported.graph.input[1:]
    TARGET.write_bytes(gzip.compress(exported.SerializeToString(), mtime=0))


if __name__ == "__main__":
    main()
