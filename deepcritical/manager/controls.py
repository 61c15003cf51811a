"""The user's hand on a run. Any thread may set these; the manager looks at them."""

from dataclasses import dataclass


@dataclass
class Controls:
    stopped: bool = False
    paused: bool = False
    reviewing: bool = False
    """Set by the manager while it waits for the user to approve the hypotheses."""
    approved: list[str] | None = None
    """The statements that the user wants tested instead."""
