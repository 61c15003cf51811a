"""The one polite HTTP client: rate limits, retries, deadlines, size caps and a cache."""

import asyncio
import ipaddress
import json
import random
import re
import ssl
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any, Self, TypeVar
from urllib.parse import urlencode

import httpx

from deepcritical import __version__
from deepcritical.errors import SourceError
from deepcritical.models import digest
from deepcritical.settings import Settings
from deepcritical.sources.cache import Cache
from deepcritical.sources.gates import Gate, Offline, gate_for

T = TypeVar("T")
Params = Mapping[str, str | int]

MAX_BYTES = 50_000_000
GARBLED = (ValueError, LookupError, TypeError, AttributeError, SyntaxError, RecursionError, OverflowError)
"""What reading a reply of the wrong shape raises."""

_CONNECT_SECONDS = 4
_LONGEST_URL = 1500
_LONGEST_PAUSE = 86_400
_SURROGATE = re.compile(rb"\\u[dD][89a-fA-F]|\xed[\xa0-\xbf]")
_NO_CONNECTION = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)


class Transient(SourceError):
    """A failure that another attempt may not meet."""


class _Throttled(Transient):
    """The host asked everyone to slow down."""

    def __init__(self, message: str, seconds: float) -> None:
        super().__init__(message)
        self.seconds = seconds


class NotFound(SourceError):
    """The service answered 404."""


@dataclass(frozen=True)
class Service:
    """Where a service is, and how it wants to be called."""

    name: str
    url: str
    interval: float
    """Seconds between the starts of two requests."""
    at_once: int = 4
    identity: Params = field(default_factory=dict)
    """Parameters that say who is calling. They are no part of a cache key."""
    key: str = field(default="", repr=False)
    key_field: str = ""
    """The form field that takes the key. Without one the key is a bearer token. It is never in a URL."""
    form_paths: Mapping[str, str] = field(default_factory=dict)
    """Where to post a request that is too long for a URL, or that carries the key."""
    tls_1_2: bool = False
    advice: Mapping[int, str] = field(default_factory=dict)
    """What to do about an HTTP status."""


class Client:
    """Use it in `async with`, on one event loop. Limits are shared with every other client."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._cache = Cache(settings.home / "responses", settings.cache_days)
        self._pools: dict[str, httpx.AsyncClient] = {}
        self._users = 0

    async def __aenter__(self) -> Self:
        self._users += 1
        return self

    async def __aexit__(self, *_: object) -> None:
        self._users -= 1
        while self._pools and not self._users:
            await self._pools.popitem()[1].aclose()

    async def get(
        self, service: Service, path: str, params: Params, read: Callable[[bytes], T], *, today: bool = False
    ) -> T:
        """Fetch a reply and `read` it. Only what `read` accepts is cached. `today` refuses older replies."""
        key = digest(service.url, path, urlencode(sorted(params.items())))
        if (stored := await asyncio.to_thread(self._cache.get, key, today)) is not None:
            try:
                return await _read(service, read, stored)
            except SourceError:
                pass  # Stored by a version that read it differently: ask again.
        body, value = await self._persist(service, path, params, read)
        await asyncio.to_thread(self._cache.put, key, body)
        return value

    async def _persist(
        self, service: Service, path: str, params: Params, read: Callable[[bytes], T]
    ) -> tuple[bytes, T]:
        """Retry within twice the timeout. Waiting for a turn does not count, or a batch would starve."""
        timeout, retries = self.settings.http_timeout, self.settings.http_retries
        gate, interval, at_once = _limits(service)
        left, back_off = 2 * timeout, min(timeout / 40, 1)
        while True:
            started = time.monotonic()
            try:
                async with gate.turn(service.name, interval, at_once, patience=max(left, 1)):
                    started = time.monotonic()
                    body = await self._attempt(service, gate, path, params, min(timeout, left))
                return body, await _read(service, read, body)
            except Transient as error:
                wait = back_off * random.uniform(1, 1.5)
                if isinstance(error, _Throttled):
                    wait = max(wait, error.seconds)
                    gate.pause(wait)
                left -= time.monotonic() - started + wait
                if not retries or left < timeout / 2:
                    if isinstance(error.__cause__, _NO_CONNECTION):
                        raise _offline(service, gate, error.__cause__) from None
                    raise SourceError(str(error)) from None
            retries, back_off = retries - 1, back_off * 2
            await asyncio.sleep(wait)

    async def _attempt(self, service: Service, gate: Gate, path: str, params: Params, limit: float) -> bytes:
        started = time.monotonic()
        try:
            async with asyncio.timeout(limit):
                response, body = await self._download(service, path, params)
        except _NO_CONNECTION as error:
            if not gate.has_answered:
                raise _offline(service, gate, error) from None
            raise Transient(f"{service.name} could not be reached.") from error
        except (TimeoutError, httpx.TimeoutException):
            gate.timed_out(service.name, started)
            raise Transient(f"{service.name} did not answer in {self.settings.http_timeout:g} s.") from None
        except (httpx.HTTPError, httpx.InvalidURL, OSError) as error:
            raise Transient(f"{service.name} broke off its reply ({type(error).__name__}).") from None
        except ImportError:
            raise SourceError("A SOCKS proxy needs one more package: pip install 'httpx[socks]'.") from None
        gate.answered(service.name)
        if service.key:
            body = body.replace(service.key.encode(), b"[key]")
        if not response.is_success:
            raise _refusal(service, response, body)
        return body

    async def _download(self, service: Service, path: str, params: Params) -> tuple[httpx.Response, bytes]:
        pool, base, fields = self._pool(service), service.url.rstrip("/"), {**params, **service.identity}
        key = {service.key_field: service.key} if service.key and service.key_field else {}
        if path in service.form_paths and (key or len(urlencode(fields)) > _LONGEST_URL):
            exchange = pool.stream("POST", f"{base}/{service.form_paths[path]}", data=fields | key)
        else:
            exchange = pool.stream("GET", f"{base}/{path}", params=fields, follow_redirects=True)
        async with exchange as response:
            body = bytearray()
            async for chunk in response.aiter_bytes():
                body += chunk
                if len(body) > MAX_BYTES:
                    raise SourceError(f"{service.name} sent more than {MAX_BYTES / 1e6:g} MB.")
        return response, bytes(body)

    def _pool(self, service: Service) -> httpx.AsyncClient:
        if service.name not in self._pools:
            headers = {"User-Agent": f"deepcritical/{__version__}", "Accept": "application/json, */*;q=0.9"}
            if service.key and not service.key_field:
                headers["Authorization"] = f"Bearer {service.key}"
            connect = min(_CONNECT_SECONDS, 0.9 * self.settings.http_timeout)
            self._pools[service.name] = httpx.AsyncClient(
                headers=headers,
                timeout=httpx.Timeout(None, connect=connect),
                verify=_tls(service.tls_1_2),
                trust_env=not _is_loopback(httpx.URL(service.url).host),
                max_redirects=3,
                event_hooks={"response": [_stay_on_host]},
            )
        return self._pools[service.name]


def read_json(body: bytes) -> dict[str, Any]:
    # NCBI has put raw newlines inside strings.
    reply = json.loads(body, strict=False)
    if _SURROGATE.search(body):
        # Half of a surrogate pair, left by a cut abstract, could never be saved as UTF-8.
        reply = json.loads(json.dumps(reply, ensure_ascii=False).encode(errors="replace"))
    if not isinstance(reply, dict):
        raise TypeError("not a JSON object")
    return reply


async def _read(service: Service, read: Callable[[bytes], T], body: bytes) -> T:
    try:
        return await asyncio.to_thread(read, body)
    except GARBLED:
        what = "a reply that could not be read" if body.strip() else "an empty reply"
        raise Transient(f"{service.name} sent {what}.") from None


async def _stay_on_host(response: httpx.Response) -> None:
    """A sign-in page of a hotel's network, say, is no answer from the service."""
    host = response.url.host
    if response.has_redirect_location and response.url.join(response.headers["Location"]).host != host:
        raise SourceError(f"{host} redirected to another host. Sign in to the network, or correct the URL.")


def _limits(service: Service) -> tuple[Gate, float, int]:
    try:
        url = httpx.URL(service.url)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise SourceError(f"The URL that is set for {service.name} is not an http:// or https:// address.")
    if not service.key.isascii() or not service.key.isprintable():
        raise SourceError(f"The key that is set for {service.name} has a stray character. Copy it again.")
    if _is_loopback(url.host):
        # One local server may stand in for several services.
        return gate_for(f"{service.name} {service.url}"), 0, 16
    return gate_for(url.netloc.decode()), service.interval, service.at_once


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


@cache
def _tls(at_most_1_2: bool) -> ssl.SSLContext:
    context = httpx.create_ssl_context()
    if at_most_1_2:
        context.maximum_version = ssl.TLSVersion.TLSv1_2
    return context


def _offline(service: Service, gate: Gate, error: BaseException) -> Offline:
    reason = (
        f"could not be reached at {httpx.URL(service.url).host}."
        if "CERTIFICATE" not in str(error)
        else "has a certificate that is not trusted. Behind a proxy, set SSL_CERT_FILE."
    ) + " Check the network, or go on with your own papers: --library PATH --sources none."
    gate.unreachable(reason)
    return Offline(f"{service.name} {reason}")


def _refusal(service: Service, response: httpx.Response, body: bytes) -> SourceError:
    status = response.status_code
    # NCBI's 429 echoes the caller's address, and a gateway's page says nothing of use.
    detail = f": {said}" if status in (400, 422) and (said := _complaint(body)) else ""
    what = "is limiting requests (HTTP 429)" if status == 429 else f"answered HTTP {status}{detail}"
    message = f"{service.name} {what}. {service.advice.get(status, '')}".strip()
    seconds = _retry_after(response.headers.get("Retry-After", ""))
    if status == 429 or (status == 503 and seconds):
        return _Throttled(f"{message} Try again in {seconds:.0f} s." if seconds > 1 else message, seconds)
    if status == 408 or status >= 500:
        return Transient(message)
    return NotFound(message) if status == 404 else SourceError(message)


def _complaint(body: bytes) -> str:
    """What a service said was wrong with a request, whichever way it says it."""
    try:
        reply = read_json(body)
    except GARBLED:
        text = body[:5000].decode(errors="replace").partition("</summary>")[0].rpartition("<summary>")[2]
        return "" if text.lstrip().startswith("<") else " ".join(text.split())[:200].rstrip(".")
    said = next((reply[name] for name in ("messages", "message", "detail", "error") if reply.get(name)), "")
    first = said[0] if isinstance(said, list) else said
    if isinstance(first, dict):
        first = first.get("message") or first.get("msg") or ""
    return str(first)[:200].rstrip(".")


def _retry_after(value: str) -> float:
    try:
        seconds = float(value)
    except ValueError:
        try:
            seconds = parsedate_to_datetime(value).timestamp() - time.time()
        except (ValueError, OverflowError):
            return 0
    return min(seconds, _LONGEST_PAUSE) if seconds > 0 else 0
