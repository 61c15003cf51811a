"""The user's hand on a run. Any thread may set these; the manager looks at them."""

from dataclasses import dataclass


@dataclass
class Controls:
    stopped: bool = False
    paused: bool = False
