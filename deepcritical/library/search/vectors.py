"""Vectors by the hash of their text, kept in Chroma so that none is computed twice."""

import logging
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from weakref import WeakValueDictionary, finalize

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray

from deepcritical import nlp
from deepcritical.errors import InputError
from deepcritical.models import digest
from deepcritical.settings import Settings

if TYPE_CHECKING:
    from chromadb import Collection

Vector = NDArray[np.float32]

_log = logging.getLogger(__name__)
_BATCH = 1000


class Vectors:
    """The embeddings of texts: from memory, else from Chroma, else computed and stored."""

    def __init__(self, settings: Settings) -> None:
        self._embedder = nlp.embedder(settings)
        name = f"deepcritical-{digest(self._embedder.name)}"
        url = settings.chroma_url
        self._store = _Server(url, name) if url else _folder(settings.home.resolve() / "chroma", name)
        self._known: dict[str, Vector] = {}
        self._lock = threading.Lock()

    def of_phrases(self, texts: Sequence[str]) -> Vector:
        """For a few words, computing costs less than opening Chroma."""
        with self._lock:
            self._compute({digest(text): text for text in texts})
            return np.array([self._known[digest(text)] for text in texts])

    def of_passages(self, texts: Sequence[str]) -> Vector:
        with self._lock:
            wanted = {key: text for text in texts if (key := digest(text)) not in self._known}
            if wanted:
                self._known |= self._store.get(list(wanted))
            if new := self._compute(wanted):
                self._store.put(new)
            return np.array([self._known[digest(text)] for text in texts])

    def _compute(self, texts: dict[str, str]) -> dict[str, Vector]:
        missing = {key: text for key, text in texts.items() if key not in self._known}
        new = dict(zip(missing, self._embedder.embed(list(missing.values())), strict=True))
        self._known |= new
        return new


def _get(collection: "Collection", keys: list[str]) -> dict[str, Vector]:
    found: dict[str, Vector] = {}
    for start in range(0, len(keys), _BATCH):
        reply = collection.get(ids=keys[start : start + _BATCH], include=["embeddings"])
        found |= zip(reply["ids"], np.asarray(reply["embeddings"], np.float32), strict=True)
    return found


def _put(collection: "Collection", vectors: dict[str, Vector]) -> None:
    keys = list(vectors)
    for start in range(0, len(keys), _BATCH):
        batch = keys[start : start + _BATCH]
        collection.upsert(ids=batch, embeddings=np.array([vectors[key] for key in batch]))


class _Folder:
    """Embedded Chroma, which does not notice another process's writes and may overwrite them.

    So processes take turns, each write leaves a new stamp, and whoever finds a strange stamp reopens.
    """

    def __init__(self, path: Path, name: str) -> None:
        self._path, self._name = path, name
        self._stamp_file = path / "stamp"
        self._stamp = ""
        self._client: Any = None
        self._close: Callable[[], object] = lambda: None
        self._lock = threading.Lock()

    def get(self, keys: list[str]) -> dict[str, Vector]:
        if not self._stamp_file.exists():
            # Nothing to read yet, so Chroma's slow import can run beside the embedding that follows.
            threading.Thread(target=import_module, args=["chromadb"], name="import chromadb").start()
        else:
            try:
                with self._turn() as collection:
                    return _get(collection, keys)
            except Exception as error:  # A damaged cache costs time, never an answer.
                _log.warning(
                    "Stored vectors cannot be read (%s). Delete %s to renew them.", error, self._path
                )
        return {}

    def put(self, vectors: dict[str, Vector]) -> None:
        try:
            with self._turn() as collection:
                self._stamp = secrets.token_hex()
                self._stamp_file.write_text(self._stamp)
                _put(collection, vectors)
        except Exception as error:
            _log.warning("Vectors cannot be stored in %s (%s).", self._path, error)

    @contextmanager
    def _turn(self) -> Iterator["Collection"]:
        import chromadb.config

        self._path.mkdir(parents=True, exist_ok=True)
        with self._lock, FileLock(self._path / "lock", timeout=60):
            stamp = self._stamp_file.read_text() if self._stamp_file.exists() else ""
            if self._client is None or stamp != self._stamp:
                self._close()
                self._client = None
                options = chromadb.config.Settings(anonymized_telemetry=False)
                self._client, self._stamp = chromadb.PersistentClient(self._path, options), stamp
                self._close = finalize(self, self._client.close)
            yield self._client.get_or_create_collection(self._name, embedding_function=None)


_folders: WeakValueDictionary[Path, _Folder] = WeakValueDictionary()


@lru_cache(maxsize=1)
def _folder(path: Path, name: str) -> _Folder:
    """Chroma shares one engine for a folder within a process, so its owner is shared too.

    The latest stays open between runs. Any other closes, with its threads and files, once nothing uses it.
    """
    return _folders.setdefault(path, _Folder(path, name))


class _Server:
    """A Chroma server, as started by `chroma run`."""

    def __init__(self, url: str, name: str) -> None:
        self._url, self._name = urlsplit(url if "//" in url else f"http://{url}"), name
        self._collection: Collection | None = None

    def get(self, keys: list[str]) -> dict[str, Vector]:
        with self._connection() as collection:
            return _get(collection, keys)

    def put(self, vectors: dict[str, Vector]) -> None:
        with self._connection() as collection:
            _put(collection, vectors)

    @contextmanager
    def _connection(self) -> Iterator["Collection"]:
        import chromadb.config

        try:
            if self._collection is None:
                options = chromadb.config.Settings(anonymized_telemetry=False)
                client = chromadb.HttpClient(self._url.geturl(), settings=options)
                self._collection = client.get_or_create_collection(self._name, embedding_function=None)
            yield self._collection
        except Exception as error:  # Chroma's client raises ValueError, httpx's errors and bare Exception.
            self._collection = None
            raise InputError(
                f"The Chroma server at {self._url.netloc.rpartition('@')[2]} cannot be used. "
                "Start it with `chroma run`, or correct or unset chroma_url."
            ) from error
