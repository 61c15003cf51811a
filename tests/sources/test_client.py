import asyncio
import gzip
import logging
import os
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from itertools import pairwise

import pytest

from deepcritical import sources
from deepcritical.errors import SourceError
from deepcritical.models import SearchQuery, now
from deepcritical.sources import client as client_module
from deepcritical.sources.gates import Gate

QUERY = SearchQuery(text="zorbamycin")
EMPTY = {"esearchresult": {"count": "0", "idlist": []}}
KEY = "fictional-key-0123456789"


async def search(replay, source="pubmed", **options):
    return (await replay.run(sources.search, source, QUERY, **options)).record


@pytest.mark.parametrize("fault", [("<html>", 503), ("", 429), "", "{", "[]", lambda handler: None])
async def test_a_passing_fault_is_retried(replay, fault):
    replay.on("pubmed", fault, EMPTY)
    record = await search(replay, http_retries=1, http_timeout=2)
    assert (record.status, record.matched, len(replay.requests)) == ("ok", 0, 2)


@pytest.mark.parametrize(("status", "attempts"), [(500, 3), (400, 1), (403, 1)])
async def test_retries_are_bounded_and_a_refusal_gets_none(replay, status, attempts):
    replay.on("pubmed", ("No.", status))
    record = await search(replay, http_retries=2, http_timeout=2)
    assert (record.status, len(replay.requests)) == ("failed", attempts)
    assert f"HTTP {status}" in record.error


async def test_retry_after_is_waited_for(replay):
    replay.on("pubmed", ("", 429, {"Retry-After": "0.4"}), EMPTY)
    started = time.monotonic()
    assert (await search(replay, http_retries=1)).status == "ok"
    assert time.monotonic() - started >= 0.4


@pytest.mark.parametrize("wait", ["3600", "inf", formatdate(time.time() + 7200, usegmt=True)], ids="sid")
async def test_a_long_retry_after_fails_at_once_and_holds_other_clients_back(replay, wait):
    replay.on("pubmed", ("", 429, {"Retry-After": wait}), EMPTY)
    records = [await search(replay, http_retries=3), await search(replay)]
    assert all("Try again in" in record.error for record in records)
    assert len(replay.requests) == 1


async def test_a_dripping_reply_meets_the_deadline_and_the_service_is_then_rested(replay):
    def drip(handler):
        handler.send(b"", 200, {"Content-Length": "100000"})
        while not replay.closing.wait(0.02):
            handler.wfile.write(b" ")

    replay.on("pubmed", drip)
    errors = [(await search(replay, http_timeout=0.4)).error for _ in range(3)]
    assert errors[:2] == ["PubMed did not answer in 0.4 s."] * 2
    assert "not answering" in errors[2]


async def test_the_size_cap_counts_decompressed_bytes(replay, monkeypatch):
    monkeypatch.setattr(client_module, "MAX_BYTES", 1_000_000)
    replay.on("pubmed", (gzip.compress(b" " * 2_000_000), 200, {"Content-Encoding": "gzip"}))
    assert (await search(replay)).error == "PubMed sent more than 1 MB."


async def test_redirects_are_followed_only_on_the_same_host(replay):
    here = f"{replay.settings['gtex_url']}/moved"
    replay.on("gtex/moved", EMPTY)
    replay.on(
        "pubmed", *(("", 301, {"Location": url}) for url in (here, here.replace("127.0.0.1", "localhost")))
    )
    assert (await search(replay)).status == "ok"
    assert "another host" in (await search(replay)).error
    assert len(replay.requests) == 3


async def test_no_connection_is_told_apart_and_remembered(replay):
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{port.getsockname()[1]}/closed"
        first = await search(replay, pubmed_url=url, http_retries=3)
        port.listen()
        second = await search(replay, pubmed_url=url)
    assert first.offline
    assert "--library" in first.error
    assert (second.offline, second.error) == (True, first.error)


@pytest.mark.parametrize("url", ["", "127.0.0.1/eutils", "http://127.0.0.1:port"])
async def test_a_bad_url_setting_is_named(replay, url):
    assert "URL that is set for PubMed" in (await search(replay, pubmed_url=url)).error


async def test_a_cached_search_keeps_its_true_date_until_it_expires(replay, tmp_path):
    replay.on("pubmed", EMPTY)
    await search(replay, cache_days=7, home=tmp_path)
    [entry] = (tmp_path / "responses").iterdir()
    os.utime(entry, (time.time() - 3.5 * 86_400,) * 2)
    record = await search(replay, cache_days=7, home=tmp_path)
    assert ((now() - record.searched_at).days, len(replay.requests)) == (3, 1)
    await search(replay, cache_days=2, home=tmp_path)
    await search(replay, cache_days=0, home=tmp_path)
    assert len(replay.requests) == 3


async def test_an_error_inside_a_200_is_not_cached(replay):
    replay.on("pubmed", '{"esearchresult": {"ERROR": "Search Backend failed:\n no index"}}', EMPTY)
    assert "Search Backend failed" in (await search(replay, cache_days=7)).error
    assert (await search(replay, cache_days=7)).status == "ok"


async def test_a_damaged_or_unwritable_cache_costs_only_a_request(replay, tmp_path):
    replay.on("pubmed", EMPTY)
    await search(replay, cache_days=7, home=tmp_path)
    [entry] = (tmp_path / "responses").iterdir()
    entry.write_bytes(entry.read_bytes()[:20])
    assert (await search(replay, cache_days=7, home=tmp_path)).status == "ok"
    assert (await search(replay, cache_days=7, home=entry)).status == "ok"


@pytest.mark.parametrize("source", ["pubmed", "openalex"])
async def test_a_key_is_sent_and_kept_nowhere(replay, source, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    echo = {"error": f"bad key {KEY}"}
    replay.on(source, (echo, 400), echo, {**EMPTY, "meta": {"count": 0}, "results": [], "key": KEY})
    options = {"ncbi_api_key": KEY, "openalex_api_key": KEY, "cache_days": 7, "home": tmp_path}
    records = [await search(replay, source, **options) for _ in range(3)]
    [entry] = (tmp_path / "responses").iterdir()
    assert all(KEY in f"{sent.params} {sent.headers}" and KEY not in sent.url for sent in replay.requests)
    assert KEY not in f"{records} {caplog.text} {gzip.decompress(entry.read_bytes())}"


async def test_a_host_has_one_limit_for_all_clients_and_loopback_has_none(replay, monkeypatch):
    replay.on("pubmed", EMPTY)
    turns, turn = [], Gate.turn
    monkeypatch.setattr(Gate, "turn", lambda *call, **named: turns.append(call) or turn(*call, **named))
    await search(replay)
    monkeypatch.setattr(client_module, "_is_loopback", lambda host: False)
    monkeypatch.setenv("no_proxy", "*")
    await asyncio.gather(search(replay), search(replay))
    assert [interval for _, _, interval, _ in turns] == [0, 0.36, 0.36]
    assert turns[1][0] is turns[2][0]


def test_a_gate_spaces_requests_across_threads_and_loops():
    gate, spans = Gate(), []

    async def request():
        async with gate.turn("service", interval=0.04, at_once=1, patience=1):
            started = time.monotonic()
            await asyncio.sleep(0.005)
            spans.append((started, time.monotonic()))

    started = time.monotonic()
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda _: asyncio.run(request()), range(6)))
    assert time.monotonic() - started >= 5 * 0.04
    assert all(earlier[1] <= later[0] for earlier, later in pairwise(sorted(spans)))


async def test_a_cancelled_request_gives_its_turn_back():
    gate = Gate()

    async def request(seconds):
        async with gate.turn("service", interval=0, at_once=1, patience=1):
            return await asyncio.sleep(seconds, "answered")

    stuck = asyncio.create_task(request(60))
    await asyncio.sleep(0)
    stuck.cancel()
    assert await asyncio.wait_for(request(0), 5) == "answered"
    gate.pause(60)
    with pytest.raises(SourceError, match="limiting requests"):
        await request(0)
