"""Fit the local reader's classifiers on the train splits of SciFact and Evidence Inference.

    python -m scripts.fit_reading --profile full

Run scripts.fit_words first. This takes about 45 minutes on one core (15 for light), and prints
each classifier's cross-validated accuracy, with folds by paper.
"""

import json
import zlib
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks import labelled
from deepcritical import nlp
from deepcritical.reasoning.local.reading import claims, comparisons
from deepcritical.reasoning.local.reading.calibration import Classifier
from deepcritical.reasoning.local.reading.selection import candidates, ranked
from deepcritical.settings import Settings

FOLDER = Path(__file__).parents[1] / "deepcritical" / "reasoning" / "local" / "reading" / "weights"
# Ridge penalties on standardised features. A hidden state has hundreds, so each is held in hard.
PENALTY, STATE_PENALTY = 10, 1000
FOLDS = 5


def regress(x, y, penalty):
    """Weights for standardised features. Rare classes count for more, half way to equal."""
    truth = np.eye(y.max() + 1)[y]
    weight = np.sqrt(len(y) / truth.shape[1] / truth.sum(axis=0))[y, None]

    def loss(flat):
        w = flat.reshape(x.shape[1], -1)
        logs = log_softmax(x @ w, axis=1)
        gradient = x.T @ (weight * (np.exp(logs) - truth)) + penalty * w
        return (penalty * w * w).sum() / 2 - (weight * truth * logs).sum(), gradient.ravel()

    start = np.zeros(x.shape[1] * truth.shape[1])
    return minimize(loss, start, jac=True, method="L-BFGS-B").x.reshape(x.shape[1], -1)


def fit(name, rows):
    """A classifier from rows of (features, class, paper)."""
    sizes = {feature: np.size(value) for feature, value in rows[0][0].items()}
    x = np.array([np.concatenate([np.ravel(row[0][feature]) for feature in sizes]) for row in rows], float)
    y = np.array([row[1] for row in rows], int)
    mean, spread = x.mean(axis=0), np.maximum(x.std(axis=0), 1e-3)
    x = np.c_[(x - mean) / spread, np.ones(len(x))]
    penalty = np.repeat(
        [STATE_PENALTY if size > 3 else PENALTY for size in sizes.values()], list(sizes.values())
    )
    penalty = np.r_[penalty, 0][:, None]

    folds = np.array([zlib.crc32(row[2].id.encode()) % FOLDS for row in rows])
    right = sum(
        (
            (x[folds == k] @ regress(x[folds != k], y[folds != k], penalty)).argmax(axis=1) == y[folds == k]
        ).sum()
        for k in range(FOLDS)
    )
    print(f"{name:16} {right / len(y):.3f} right of {len(y)}", flush=True)

    w = regress(x, y, penalty)
    slopes = w[:-1] / spread[:, None]
    blocks = dict(zip(sizes, np.split(slopes, np.cumsum(list(sizes.values()))[:-1]), strict=True))
    blocks["bias"] = (w[-1] - mean @ slopes)[None]
    return Classifier({feature: block.round(5).tolist() for feature, block in blocks.items()})


def fit_sentences(name, examples, found):
    rows = [
        (each.features, example.is_evidence(each.passage.text), example.paper)
        for example, sentences in zip(examples, found, strict=True)
        if example.evidence
        for each in sentences
    ]
    return fit(name, rows)


def fit_claims(data, embedder, reranker, entailer):
    examples = labelled.scifact(data, "train") + labelled.scifact_near_misses(data, "train")[::2]
    found = [candidates(e.paper, e.hypothesis.statement, e.hypothesis.statement, reranker) for e in examples]
    selector = fit_sentences("claim_sentence", examples, found)
    rows = {"topic": [], "bearing": [], "agreement": []}
    for example, sentences in zip(examples, found, strict=True):
        if not sentences:
            continue
        statement, paper, best = example.hypothesis.statement, example.paper, ranked(sentences, selector)
        topic = claims.topic_features(statement, example.hypothesis.protocol, paper, best, embedder)
        entailment = claims.entailment_features(statement, paper, best, entailer)
        bears = example.label != "neutral"
        rows["topic"].append((topic, bears, paper))
        rows["bearing"].append((topic | entailment, bears, paper))
        if bears:
            agreement = claims.agreement_features(statement, best, entailment)
            rows["agreement"].append((agreement, example.label == "supports", paper))
    return {"claim_sentence": selector} | {name: fit(name, each) for name, each in rows.items()}


def fit_comparisons(data, reranker, entailer):
    examples = labelled.evidence_inference(data, "train")
    found = [
        candidates(e.paper, comparisons.parts(e.hypothesis.protocol), e.hypothesis.protocol.outcome, reranker)
        for e in examples
    ]
    selector = fit_sentences("result_sentence", examples, found)
    rows = []
    for example, sentences in zip(examples, found, strict=True):
        best = ranked(sentences, selector)[0]
        features = comparisons.direction_features(example.hypothesis.protocol, best.worded, entailer)
        rows.append((features, comparisons.DIRECTIONS.index(example.label), example.paper))
    return {"result_sentence": selector, "direction": fit("direction", rows)}


def main():
    arguments = labelled.parser(__doc__).parse_args()
    settings = Settings(local_profile=arguments.profile)
    data, models = arguments.data, (nlp.reranker(settings), nlp.entailer(settings))
    fitted = fit_claims(data, nlp.embedder(settings), *models) | fit_comparisons(data, *models)
    lines = [f'"{name}": {json.dumps(each.weights, separators=(",", ":"))}' for name, each in fitted.items()]
    (FOLDER / f"{arguments.profile}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
