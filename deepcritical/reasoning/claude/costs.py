"""What a call may cost, and what it did."""

import json
import string
from typing import NamedTuple

from deepcritical.reasoning.claude.wire import Json, Reply
from deepcritical.settings import Price, Settings

# From the model pages at platform.claude.com, December 2026.
LIST_PRICES = {
    "claude-fable-5-1": Price(input=10, output=50),
    "claude-opus-5-5": Price(input=4, output=20),
    "claude-opus-5": Price(input=5, output=25),
    "claude-sonnet-5-6": Price(input=2, output=10),
    "claude-sonnet-5-5": Price(input=2, output=10),
    "claude-sonnet-5": Price(input=2, output=10),
    "claude-haiku-5-5": Price(input=0.1, output=0.5),  # Long prompts cost more, but papers are cut short.
    "claude-haiku-4-5": Price(input=1, output=5),
}
CACHE_WRITE = 1.25
CACHE_READ = 0.1  # Some models charge less, so dollars may be slightly overstated.

_HIDDEN_PROMPT_TOKENS = 600  # The service adds its own instructions for tools and schemas.
_IMAGE_TOKENS = 5_000


class Cost(NamedTuple):
    tokens: int
    dollars: float | None


def price_of(model: str, settings: Settings) -> Price | None:
    own = {name.removeprefix("anthropic:"): price for name, price in settings.prices.items()}
    return (LIST_PRICES | own).get(model)


def ceiling(request: Json, price: Price | None) -> Cost:
    """The cost if nothing is read from the cache and the reply takes all its room."""
    blocks = [block for message in request["messages"] for block in message["content"]]
    words = [block for block in blocks if block["type"] != "image"]
    prompt = _most_tokens(request | {"messages": words}) + _HIDDEN_PROMPT_TOKENS
    prompt += _IMAGE_TOKENS * (len(blocks) - len(words))
    return _cost(price, fresh=0, written=prompt, read=0, output=request["max_tokens"])


def charge(reply: Reply, price: Price | None) -> Cost:
    usage = reply.raw.get("usage") or {}
    output = usage.get("output_tokens") or 0
    return _cost(
        price,
        fresh=usage.get("input_tokens") or 0,
        written=usage.get("cache_creation_input_tokens") or 0,
        read=usage.get("cache_read_input_tokens") or 0,
        # A reply that broke off never said how long it was.
        output=output if reply.stop_reason else max(output, _most_tokens(reply.text)),
    )


def _cost(price: Price | None, *, fresh: int, written: int, read: int, output: int) -> Cost:
    tokens = fresh + written + read + output
    if price is None:
        return Cost(tokens, None)
    prompt = fresh + written * CACHE_WRITE + read * CACHE_READ
    return Cost(tokens, (prompt * price.input + output * price.output) / 1e6)


def _most_tokens(value: object) -> int:
    """A generous count, which needs no call: a token for two letters, and for every other byte."""
    text = json.dumps(value, ensure_ascii=False).encode(errors="replace").replace(b" ", b"")
    others = len(text.translate(None, string.ascii_letters.encode()))
    return others + (len(text) - others) // 2
