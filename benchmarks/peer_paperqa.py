"""PaperQA2's side of benchmarks/peer.py, which runs this in the peer's environment, beside the library.

Prints the papers that its answer cites. Then reads queries, and prints the ten best papers for each.
"""

import asyncio
import json
import logging
import os
import re
import sys
from pathlib import Path


def stay_on_loopback(event: str, details: tuple) -> None:
    """An exception would be caught by the peer's retries, and their waits would count against it."""
    if event == "socket.getaddrinfo" and details[0] not in ("127.0.0.1", b"127.0.0.1"):
        print(f"PaperQA2 tried to reach {details[0]}.", file=sys.stderr, flush=True)
        os._exit(1)


sys.addaudithook(stay_on_loopback)

import litellm  # noqa: E402
from paperqa import Doc, Docs, Settings, Text  # noqa: E402
from paperqa.agents.search import get_directory_index  # noqa: E402

# The stand-in has no price, which they would remark on at every call.
litellm.suppress_debug_info = True
logging.disable(logging.WARNING)

SETTINGS = Settings(
    llm="openai/stand-in",
    summary_llm="openai/stand-in",
    embedding="openai/minilm",
    embedding_config={"batch_size": 64},
    # Deferred, texts are embedded in batches, and only once a question needs them.
    parsing={"use_doc_details": False, "multimodal": False, "defer_embedding": True},
    agent={"index": {"paper_directory": "papers", "manifest_file": "manifest.csv", "batch_size": 10_000}},
)
EMBEDDER = SETTINGS.get_embedding_model()


async def by_vectors(question: str):
    """Its Python API: every paper goes into one collection."""
    docs = Docs()
    for record in map(json.loads, Path("corpus.jsonl").read_bytes().splitlines()):
        key = str(record["doc_id"])
        doc = Doc(docname=key, dockey=key, citation=record["title"])
        text = " ".join([record["title"], *record["abstract"]])
        await docs.aadd_texts([Text(text=text, name=key, doc=doc)], doc, SETTINGS)

    async def rank(query: str) -> list[str]:
        # The search that `retrieve_texts` makes, without its rebuilding of the index for each query.
        texts, _ = await docs.texts_index.max_marginal_relevance_search(query, 10, 20, EMBEDDER)
        return [text.doc.docname for text in texts[:10]]

    return docs, rank


async def by_keywords(question: str):
    """Its agent's tools: a folder is indexed by word, and only the papers of one search are embedded."""
    index, docs = await get_directory_index(settings=SETTINGS), Docs()

    async def search(query: str) -> list[Docs]:
        # Bare words, as its agent would write: punctuation is syntax to the index.
        words = re.sub(r"\W+", " ", query.lower())
        return await index.query(words, top_n=10, field_subset=["title", "body"])

    async def rank(query: str) -> list[str]:
        return [paper.texts[0].doc.docname for paper in await search(query)]

    for paper in await search(question):
        await docs.aadd_texts(paper.texts, paper.texts[0].doc, SETTINGS)
    return docs, rank


async def main(route: str, question: str) -> None:
    docs, rank = await {"vectors": by_vectors, "keywords": by_keywords}[route](question)
    session = await docs.aquery(question, SETTINGS, embedding_model=EMBEDDER)
    cited = [context.text.doc.docname for context in session.contexts if context.id in session.used_contexts]
    print(json.dumps(cited), flush=True)
    print(json.dumps([await rank(query) for query in json.load(sys.stdin)]))


asyncio.run(main(*sys.argv[1:]))
