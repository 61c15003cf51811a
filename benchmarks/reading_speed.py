"""Reading speed on one thread, against the plain 32-bit export of the entailment model, one pair at a time.

Both sides read the same SciFact dev pairs with the same ranking and calibration. The plain side has no early
exit. Times are CPU seconds, taken turn about, so that a busy machine slows both alike.
"""

import gzip
import re
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnxruntime
import psutil
from tokenizers import Tokenizer, Truncation
from tqdm import tqdm

from benchmarks import labelled
from deepcritical import nlp
from deepcritical.nlp import hub
from deepcritical.nlp.catalogue import ENTAILMENT
from deepcritical.nlp.encoders import Inferences
from deepcritical.nlp.transformer import MAX_TOKENS
from deepcritical.nlp.weights import Weights
from deepcritical.reasoning.local.reading.calibration import Classifier, calibration
from deepcritical.reasoning.local.reading.judging import Judge
from deepcritical.reasoning.local.reading.reader import read_with
from deepcritical.settings import Settings


class PlainEntailer:
    """The graph that scripts/export_plain_graph.py wrote, with the published weights."""

    def __init__(self) -> None:
        model = ENTAILMENT["full"]
        graph = gzip.decompress((Path(__file__).parent / "plain_entailment.onnx.gz").read_bytes())
        weights = Weights(hub.fetch(model, hub.WEIGHTS))
        names = sorted({name.decode() for name in re.findall(rb"model\.[\w.]+\.(?:weight|bias)", graph)})
        arrays = [weights[name.removeprefix("model.").removeprefix("deberta.")] for name in names]
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in arrays]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.add_external_initializers(names, values)
        self.session = onnxruntime.InferenceSession(graph, options)
        tokenizer = Tokenizer.from_file(str(hub.fetch(model, hub.TOKENIZER)))
        tokenizer.truncation, tokenizer.padding = Truncation(MAX_TOKENS), None
        self.tokenizer = tokenizer.compile()

    def infer(self, pairs: list[tuple[str, str]]) -> Inferences:
        outputs = [self.session.run(None, {"ids": [each.ids]}) for each in self.tokenizer.encode_batch(pairs)]
        return Inferences(*map(np.vstack, zip(*outputs, strict=True)))


@dataclass
class Timed:
    entailer: nlp.Entailer | PlainEntailer
    seconds: float = 0.0
    stances: list[str] = field(default_factory=list)

    def infer(self, pairs: list[tuple[str, str]]) -> Inferences:
        start = time.process_time()
        inferences = self.entailer.infer(pairs)
        self.seconds += time.process_time() - start
        return inferences


def main() -> None:
    options = labelled.parser(__doc__)
    options.add_argument("--pairs", type=int, default=339)
    arguments = options.parse_args()
    examples = labelled.scifact(arguments.data, "dev")[: arguments.pairs]
    settings = Settings(threads=1, local_profile=arguments.profile)

    before = psutil.Process().memory_info().rss
    texts = [example.paper.abstract for example in examples[:4]]
    nlp.embedder(settings).embed(texts)
    nlp.reranker(settings).score(texts[0], texts)
    nlp.entailer(settings).infer([(text, text) for text in texts])
    print(f"All three models hold {(psutil.Process().memory_info().rss - before) / 1e6:.0f} MB")

    sides = {"plain": Timed(PlainEntailer()), "ours": Timed(nlp.entailer(settings))}
    never_exits = {"topic": Classifier({"bias": [[0, 10]]})}
    rankers = nlp.embedder(settings), nlp.reranker(settings)
    judges = {
        "plain": Judge(*rankers, sides["plain"], {**calibration("full"), **never_exits}),
        "ours": Judge(*rankers, sides["ours"], calibration(arguments.profile)),
    }
    whole: Counter[str] = Counter()
    for example in tqdm(examples, leave=False, disable=None):
        for name, judge in judges.items():
            start = time.process_time()
            sides[name].stances.append(read_with(judge, example.hypothesis, example.paper).stance)
            whole[name] += time.process_time() - start

    count, truth = len(examples), [example.label for example in examples]
    print(f"{count} pairs      pairs/s, entailment   pairs/s, whole reading   macro-F1")
    for name, side in sides.items():
        f1 = labelled.macro_f1(truth, side.stances)
        print(f"  {name:8} {count / side.seconds:22.2f} {count / whole[name]:24.2f} {f1:10.3f}")
    same = sum(a == b for a, b in zip(sides["plain"].stances, sides["ours"].stances, strict=True))
    print(f"  same stance on {same} of {count}")
    ratio = sides["plain"].seconds / sides["ours"].seconds
    print(
        f"  ratio    {ratio:22.2f} {whole['plain'] / whole['ours']:24.2f}   (target 3, losing at most 0.01)"
    )


if __name__ == "__main__":
    main()
