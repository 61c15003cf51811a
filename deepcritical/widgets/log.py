"""The log as people read it: the latest sentences, with each model's streamed text on one line."""

import threading
from collections.abc import Iterable

from deepcritical.models import AgentEvent

MOST_LINES = 200
MOST_CHARACTERS = 1500

Line = dict[str, str]


class Log:
    def __init__(self, events: Iterable[AgentEvent] = ()) -> None:
        self._lines: dict[object, Line] = {}
        self._lock = threading.Lock()
        for event in events:
            self.add(event)

    def add(self, event: AgentEvent) -> None:
        with self._lock:
            if event.type == "delta":
                key: object = event.data.get("call")
                line = self._lines.get(key) or _line(event, event.data.get("role"), "")
                line = line | {"text": (line["text"] + event.data.get("text", ""))[-MOST_CHARACTERS:]}
            else:
                key, line = object(), _line(event, event.data.get("agent"), event.message[:MOST_CHARACTERS])
            if line["text"]:
                self._lines[key] = line
            if len(self._lines) > MOST_LINES:
                del self._lines[next(iter(self._lines))]

    @property
    def lines(self) -> list[Line]:
        with self._lock:
            return list(self._lines.values())

    @property
    def latest(self) -> str:
        """The last thing that the run itself said."""
        return next((line["text"] for line in reversed(self.lines) if line["kind"] != "delta"), "")


def _line(event: AgentEvent, who: str | None, text: str) -> Line:
    return {"at": event.at.isoformat(), "who": who or "run", "kind": event.type, "text": text}
