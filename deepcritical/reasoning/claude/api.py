"""The only module that touches the SDK: one streamed call, and what each of its failures means."""

from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

import anthropic
import httpx2

from deepcritical.errors import DeepCriticalError, ModelError, ReasonerError
from deepcritical.reasoning.claude.access import api_key, base_url
from deepcritical.reasoning.claude.wire import Json, Reply, TooLong, Unavailable
from deepcritical.settings import Settings

# A model may think in silence for longer than a literature service may take.
PATIENCE = 6

# What the SDK lets through when a stream is not the events that it expects.
_GARBLED = (ValueError, LookupError, AttributeError, TypeError, RuntimeError, httpx2.HTTPError)
_PASSING = {408: "timed out", 409: "was busy", 429: "limited the rate of calls", 529: "was overloaded"}
# An error inside a stream comes with status 200, so its type stands in for the status.
_STATUS_OF = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


class Api:
    def __init__(self, settings: Settings) -> None:
        self._key = api_key(settings)
        self._host = urlsplit(base_url(settings)).hostname
        self._client = anthropic.AsyncAnthropic(
            api_key=self._key,
            base_url=base_url(settings),
            timeout=anthropic.Timeout(settings.http_timeout * PATIENCE, connect=settings.http_timeout),
            max_retries=0,  # The SDK's retries miss errors inside a stream, and know nothing of the budget.
        )
        self._messages = self._client.messages

    async def send(
        self, request: Json, on_text: Callable[[str], None], on_reply: Callable[[Reply], None]
    ) -> Reply:
        """Stream one call. `on_reply` gets whatever arrived, even if the call fails or is cancelled."""
        message = None
        try:
            async with self._messages.stream(**request) as stream:
                async for event in stream:
                    if event.type == "message_start":
                        message = stream.current_message_snapshot
                    elif event.type == "text":
                        on_text(event.text)
        except anthropic.APIStatusError as error:
            raise self._meaning(error, request["model"]) from None
        except anthropic.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise Unavailable(f"could not be reached at {self._host}", unreachable=True) from None
            silent = isinstance(error, anthropic.APITimeoutError)
            raise Unavailable("timed out" if silent else "dropped the connection") from None
        except (anthropic.APIError, *_GARBLED):
            raise Unavailable("sent a garbled reply") from None
        finally:
            reply = Reply(message.to_dict(mode="json", exclude_none=True, warnings=False) if message else {})
            if message:
                on_reply(reply)
        if reply.stop_reason is None:
            raise Unavailable("broke off its reply")
        return reply

    async def check(self, model: str) -> str:
        """A real call, since only that shows that the account has credit."""
        request = {"model": model, "max_tokens": 16, "messages": [{"role": "user", "content": "Say OK."}]}
        try:
            await self.send(request, lambda _: None, lambda _: None)
        except Unavailable as error:
            raise ModelError(f"Claude {error}. Check the network and ANTHROPIC_BASE_URL.") from None
        except ReasonerError as error:
            raise ModelError(str(error)) from None
        with suppress(anthropic.APIError, *_GARBLED):  # Many gateways have no Models API.
            if retires := (await self._client.models.retrieve(model)).retires_at:
                return f"{model} answers, but retires on {retires:%Y-%m-%d}."
        return f"{model} answers."

    async def aclose(self) -> None:
        await self._client.close()

    def _meaning(self, error: anthropic.APIStatusError, model: str) -> DeepCriticalError:
        status = error.status_code if error.status_code >= 300 else _STATUS_OF.get(str(error.type), 500)
        said = " ".join(str(error.api_message or f"HTTP {status}").replace(self._key, "[key]").split())[:300]
        cause = f"{error.error_code} {said}".lower()
        if status == 401:
            return ModelError("Claude did not accept the key. Set ANTHROPIC_API_KEY to a valid one.")
        if status == 402 or any(sign in cause for sign in ("credit balance", "spend_limit", "usage limits")):
            return ModelError(
                f"The Claude account cannot pay for calls ({said}). "
                "Add credit or raise its limit in the Claude Console, then resume the run."
            )
        if status == 403 or "organization_on_hold" in cause:
            return ModelError(f"This key may not use {model} ({said}). Choose another key or model.")
        if status == 404:
            return ModelError(
                f'{self._host} has no model "{model}": it is retired or misspelt. Set model or role_models '
                f"to a current one, such as {Settings.model_fields['model'].default}."
            )
        if status == 413 or (status == 400 and "prompt is too long" in cause):
            return TooLong()
        if status in _PASSING or status >= 500:
            return Unavailable(_PASSING.get(status, f"failed ({said})"), _retry_after(error.response.headers))
        return ReasonerError(f"Claude rejected the request: {said}")


def _retry_after(headers: httpx2.Headers) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(KeyError, ValueError):
            return max(0.0, float(headers[name]) * unit)
    return None
