"""The expected figures come from the same weights run by PyTorch and transformers in 32-bit floats."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from deepcritical import nlp
from deepcritical.settings import Settings

# Over 128 tokens, beyond which DeBERTa's distances share buckets.
PREMISE = "Zorbamide shortened the fever. " + "The nurses wrote careful notes on every ward. " * 18
CLAIM = "Zorbamide prolongs fever."


def test_embeddings_match_the_reference():
    (vector,) = nlp.embedder(Settings()).embed([CLAIM])
    assert np.linalg.norm(vector) == pytest.approx(1)
    assert vector[:5] == pytest.approx([-0.0105, 0.0495, -0.0441, 0.0079, 0.0363], abs=0.006)


def test_ranking_matches_the_reference():
    near, far = nlp.reranker(Settings()).score(CLAIM, [PREMISE, "Bridges rust in salt air."])
    assert near == pytest.approx(4.975, abs=0.2)
    assert far < -8


@pytest.mark.parametrize(
    ("profile", "logits"), [("full", [-3.05, -2.60, 5.57]), ("light", [-2.71, -2.87, 5.36])]
)
def test_entailment_matches_the_reference(profile, logits):
    inferences = nlp.entailer(Settings(local_profile=profile)).infer([(PREMISE, CLAIM)])
    assert inferences.logits[0] == pytest.approx(logits, abs=0.3)


def test_a_text_is_unaffected_by_its_batch_or_by_other_threads():
    embedder = nlp.embedder(Settings())
    texts = ["Fever fell. " * count for count in (9, 1, 10, 30, 8)]
    with ThreadPoolExecutor(3) as pool:
        alone = np.vstack(list(pool.map(lambda text: embedder.embed([text]), texts)))
    assert embedder.embed(texts) == pytest.approx(alone, abs=0.005)


def test_awkward_texts_give_finite_vectors():
    embedder = nlp.embedder(Settings())
    assert embedder.embed([]).shape == (0, 384)
    assert np.isfinite(embedder.embed(["", "\ud800 \x00", "发烧", "fever " * 100_000])).all()
