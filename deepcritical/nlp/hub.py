"""Find model files in the Hugging Face cache, or download them and say how it is going."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deepcritical.errors import ModelError
from deepcritical.nlp.catalogue import EMBEDDING, ENTAILMENT, RERANKING, Model

if TYPE_CHECKING:
    from deepcritical.settings import Settings

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"

_listener: ContextVar[Callable[[str], object] | None] = ContextVar("listener", default=None)


@dataclass(frozen=True)
class ModelStatus:
    name: str
    megabytes: int
    cached: bool


@contextmanager
def progress(callback: Callable[[str], object]) -> Iterator[None]:
    """Within this context, downloads and loading report to `callback` instead of standard error."""
    token = _listener.set(callback)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(message: str) -> None:
    if listener := _listener.get():
        listener(message)


def model_status(settings: "Settings") -> list[ModelStatus]:
    """The models that these settings use. Makes no network call."""
    return [
        ModelStatus(model.name, model.megabytes, all(_cached(model, name) for name in (WEIGHTS, TOKENIZER)))
        for model in _needed(settings)
    ]


def fetch_models(settings: "Settings") -> None:
    """Download now whatever a run with these settings might need later."""
    for model in _needed(settings):
        for name in (WEIGHTS, TOKENIZER):
            fetch(model, name)


def fetch(model: Model, name: str) -> Path:
    if path := _cached(model, name):
        return path
    from huggingface_hub import hf_hub_download

    bar = _progress_bar(model, shown=name == WEIGHTS)
    try:
        return Path(hf_hub_download(model.name, name, revision=model.revision, tqdm_class=bar))
    except Exception as error:  # The hub, its HTTP client and its Rust transfer layer share no base class.
        reason = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise ModelError(
            f"Could not download the model {model.name} ({model.megabytes} MB). Check the connection and the "
            "free disk space, then try again; or set HF_ENDPOINT to a mirror, or HF_HOME to a copy of "
            f"another machine's Hugging Face cache. The cause: {reason}"
        ) from error


def _needed(settings: "Settings") -> list[Model]:
    return [EMBEDDING, RERANKING, ENTAILMENT[settings.local_profile]]


def _cached(model: Model, name: str) -> Path | None:
    from huggingface_hub import constants

    # The cache's layout is documented and stable. Asking the hub instead would import its HTTP stack.
    folder = Path(constants.HF_HUB_CACHE) / f"models--{model.name.replace('/', '--')}"
    path = folder / "snapshots" / model.revision / name
    return path if path.is_file() else None


def _progress_bar(model: Model, *, shown: bool) -> Any:
    from tqdm import tqdm

    listener = _listener.get()  # Read here, because the transfer reports from threads of its own.

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, *_: Any, total: int | None = None, initial: int = 0, **__: Any) -> None:
            super().__init__(
                desc=f"Downloading {model.name} ({model.megabytes} MB, once)",
                total=total,
                initial=initial,
                bar_format="{desc} |{bar:20}| {percentage:.0f}%",
                mininterval=3 if listener or not sys.stderr.isatty() else 0.2,
                disable=not shown,
                leave=not listener,
            )

        def display(self, msg: str | None = None, pos: int | None = None) -> Any:
            if not listener:
                return super().display(msg, pos)
            if msg is None:
                listener(str(self))
            return False

    return Bar
