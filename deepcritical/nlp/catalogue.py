"""The pretrained models in use, each pinned to one revision."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    """A layer's architecture. `name` is its file in graphs/; `relative` marks DeBERTa's attention."""

    name: str
    width: int
    heads: int
    epsilon: float
    relative: bool


@dataclass(frozen=True)
class Model:
    name: str
    revision: str
    megabytes: int
    shape: Shape
    layers: int


_MINILM = Shape("bert-384", width=384, heads=12, epsilon=1e-12, relative=False)

EMBEDDING = Model(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    91,
    _MINILM,
    layers=6,
)
RERANKING = Model(
    "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", 92, _MINILM, layers=6
)
ENTAILMENT = {
    "full": Model(
        "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
        "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
        879,
        Shape("deberta-1024", width=1024, heads=16, epsilon=1e-7, relative=True),
        layers=24,
    ),
    "light": Model(
        "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
        "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
        378,
        Shape("deberta-768", width=768, heads=12, epsilon=1e-7, relative=True),
        layers=12,
    ),
}
MODELS = (EMBEDDING, RERANKING, *ENTAILMENT.values())
