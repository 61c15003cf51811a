"""Turn a streaming reply into "delta" events that people can read."""

from pydantic_core import from_json

from deepcritical.models import AgentEvent, EventSink

_SHORTEST_DELTA = 60


class Narrator:
    """Passes on the prose of one reply: the `note` of a JSON answer, or the text before any code."""

    def __init__(self, emit: EventSink, role: str, call: str, *, structured: bool) -> None:
        self._emit = emit
        self._labels = {"role": role, "call": call}
        self._structured = structured
        self._heard = ""
        self._told = 0

    def hear(self, text: str) -> None:
        self._heard += text
        self._tell(_SHORTEST_DELTA)

    def finish(self) -> None:
        self._tell(1)

    def _tell(self, shortest: int) -> None:
        text = self._prose()[self._told :]
        if len(text) >= shortest:
            self._told += len(text)
            self._emit(AgentEvent(type="delta", data={"text": text, **self._labels}))

    def _prose(self) -> str:
        if not self._structured:
            return self._heard.partition("```")[0].rstrip("`")
        try:
            answer = from_json(self._heard, allow_partial="trailing-strings")
        except ValueError:
            return ""
        return str(answer.get("note", "")) if isinstance(answer, dict) else ""
