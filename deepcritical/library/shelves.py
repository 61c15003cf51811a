"""Each file is read and indexed once. The result is kept under the hash of its content."""

import contextlib
import hashlib
import os
import secrets
import zipfile
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

from deepcritical.library import files
from deepcritical.library.decoding import load
from deepcritical.library.formats.fields import Contents
from deepcritical.library.search import passages
from deepcritical.library.search.bm25 import Postings, count_terms
from deepcritical.library.search.passages import Passage
from deepcritical.models import Paper, Record


class Catalogue(Record):
    papers: list[Paper]
    problems: list[str]
    passages: list[list[Passage]]


@dataclass(frozen=True)
class Shelf:
    """One file's papers, their passages, and the terms of each passage."""

    catalogue: Catalogue
    postings: Postings


def shelve(file: Path, home: Path) -> Shelf:
    data = load(file)
    key = hashlib.sha256(_readers_version() + os.fsencode(file.name))
    key.update(data)
    stored = home / "library" / f"{key.hexdigest()[:32]}.npz"
    with contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return _restore(stored)
    shelf = _index(files.parse(data, file.name))
    with contextlib.suppress(OSError):  # Without a cache, the file is only read again next time.
        _store(shelf, stored)
    return shelf


def _index(contents: Contents) -> Shelf:
    cuts = [passages.split(paper) for paper in contents.papers]
    postings = count_terms(chain.from_iterable(map(passages.wordings, contents.papers, cuts)))
    return Shelf(Catalogue(papers=contents.papers, problems=contents.problems, passages=cuts), postings)


@cache
def _readers_version() -> bytes:
    """Any change to the code that reads or stems makes the stored shelves stale."""
    package = Path(__file__).parents[1]
    sources = (file for part in ("library/**/*", "nlp/*", "jats") for file in package.glob(f"{part}.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(sources))).digest()


def _restore(stored: Path) -> Shelf:
    with stored.open("rb") as file, np.load(file) as arrays:
        catalogue = Catalogue.model_validate_json(arrays["catalogue"].tobytes())
        return Shelf(catalogue, Postings(*(arrays[name] for name in Postings._fields)))


def _store(shelf: Shelf, stored: Path) -> None:
    stored.parent.mkdir(parents=True, exist_ok=True)
    text = shelf.catalogue.model_dump_json(exclude_defaults=True).encode()
    draft = stored.with_name(f"{secrets.token_hex(8)}.part")
    try:
        with draft.open("wb") as file:
            np.savez(file, catalogue=np.frombuffer(text, np.uint8), **shelf.postings._asdict())
        draft.replace(stored)
    finally:
        draft.unlink(missing_ok=True)
