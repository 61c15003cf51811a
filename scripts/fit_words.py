"""Learn the local reader's word tables from abstracts, with no labels but their own headings.

    python -m scripts.fit_words

`rarity` is the inverse document frequency of common stems. `finding` is a logistic regression that tells the
sentences under Results and Conclusions from those under Background and Methods.
"""

import json
import math
from collections import Counter

import numpy as np
from scipy import optimize, sparse, special

from benchmarks import labelled
from deepcritical import nlp
from deepcritical.reasoning.local.reading.passages import marks, passages
from scripts.fit_reading import FOLDER

STEMS, MARKS, PENALTY = 2000, 2500, 3


def rarity(papers):
    counts = Counter(stem for paper in papers for stem in sorted(set(nlp.stems(paper.text))))
    return {stem: round(math.log(len(papers) / count), 1) for stem, count in counts.most_common(STEMS)}


def headed_sentences(papers):
    for paper in papers:
        found = [each for each in passages(paper) if each.section.kind != "title"]
        if {"methods", "results"} <= {each.section.kind for each in found}:
            ends = np.cumsum([len(each.text) for each in found])
            for each, end in zip(found, ends, strict=True):
                yield marks(each.text, end / ends[-1]), each.section.kind in ("results", "conclusions")


def finding(papers):
    sentences, labels = zip(*headed_sentences(papers), strict=True)
    counts = Counter(mark for sentence in sentences for mark in sorted(sentence))
    columns = {mark: column for column, (mark, _) in enumerate(counts.most_common(MARKS))}
    cells = [(row, columns[mark]) for row, each in enumerate(sentences) for mark in each if mark in columns]
    x, y = sparse.csr_array((np.ones(len(cells)), np.transpose(cells))), np.array(labels)

    def regress(x, y):
        def loss(w):
            z = x @ w
            gradient = x.T @ (special.expit(z) - y) + PENALTY * w
            return (np.logaddexp(0, z) - y * z).sum() + PENALTY * w @ w / 2, gradient

        return optimize.minimize(loss, np.zeros(MARKS), jac=True, method="L-BFGS-B").x

    held = len(y) // 5
    print(f"finding: {((x[:held] @ regress(x[held:], y[held:]) > 0) == y[:held]).mean():.3f} right of {held}")
    return dict(zip(columns, regress(x, y).round(2).tolist(), strict=True))


if __name__ == "__main__":
    abstracts = labelled.unlabelled_papers(labelled.parser(__doc__).parse_args().data)
    tables = {"rarity": rarity(abstracts), "finding": finding(abstracts)}
    (FOLDER / "words.json").write_text(json.dumps(tables, separators=(",", ":")) + "\n")
