"""The parts of a chart. Coordinates are linear: a log axis differs only in its tick labels."""

from typing import Annotated, Literal

from pydantic import Field

from deepcritical.models import Record

Tone = Literal["ink", "muted", "rule", "wash", "accent", "tint", "counter"]
Symbol = Literal["circle", "square", "diamond", "up", "down", "left", "right"]

LIGHT: dict[Tone, str] = {
    "ink": "#1f2933",
    "muted": "#5f6b78",
    "rule": "#c3cad2",
    "wash": "#eef1f4",
    "accent": "#1a5fa8",
    "tint": "#d9e7f6",
    "counter": "#c2570c",
}
DARK: dict[Tone, str] = {
    "ink": "#e6e9ed",
    "muted": "#a3adb8",
    "rule": "#545e69",
    "wash": "#272d34",
    "accent": "#72b2f5",
    "tint": "#203a57",
    "counter": "#f5a25d",
}

TEXT_SIZE = 11
"""In pixels, like every size here."""


class Points(Record):
    kind: Literal["points"] = "points"
    x: list[float]
    y: list[float]
    tone: Tone = "accent"
    symbol: Symbol = "circle"
    size: float | list[float] = 8.0
    hollow: bool = False
    opacity: float = 1.0
    name: str = ""
    """Shown in the legend."""
    hover: list[str] = Field(default_factory=list)
    ids: list[str] = Field(default_factory=list)
    """The finding that a click on each point opens."""


class Lines(Record):
    kind: Literal["lines"] = "lines"
    paths: list[list[tuple[float, float]]]
    tone: Tone = "ink"
    width: float = 1.0
    dashed: bool = False


class Areas(Record):
    kind: Literal["areas"] = "areas"
    paths: list[list[tuple[float, float]]]
    tone: Tone = "wash"
    outline: Tone | None = None


class Labels(Record):
    """Plain text, never markup. A newline starts a new line."""

    kind: Literal["labels"] = "labels"
    items: list[tuple[float, float, str]]
    align: Literal["left", "center", "right"] = "left"
    tone: Tone = "ink"
    bold: bool = False


Mark = Annotated[Points | Lines | Areas | Labels, Field(discriminator="kind")]


class Axis(Record):
    """It runs from `start` to `end`, and is drawn only if it has ticks."""

    start: float = 0.0
    end: float = 1.0
    ticks: list[tuple[float, str]] = Field(default_factory=list)
    label: str = ""


class Panel(Record):
    """A column of the chart. Its marks are drawn in order, with areas and lines behind the others."""

    left: float = 0.0
    """As a share of the chart's width."""
    right: float = 1.0
    x: Axis = Field(default_factory=Axis)
    y: Axis = Field(default_factory=Axis)
    marks: list[Mark]


class Drawing(Record):
    title: str
    """For a heading or a caption. It is not drawn."""
    alt: str
    """What the chart shows, in words."""
    height: int = Field(default=340, ge=40, le=20_000)
    panels: list[Panel]

    @property
    def has_legend(self) -> bool:
        return any(isinstance(mark, Points) and mark.name for panel in self.panels for mark in panel.marks)

    @property
    def margins(self) -> dict[str, int]:
        """Left, right, top and bottom, with room for the axes and the legend."""
        below = max((46 if panel.x.label else 40 for panel in self.panels if panel.x.ticks), default=6)
        left = 62 if any(panel.y.ticks for panel in self.panels) else 8
        return {"l": left, "r": 14, "t": 32 if self.has_legend else 8, "b": below}


def box(left: float, right: float, low: float, high: float) -> list[tuple[float, float]]:
    return [(left, low), (right, low), (right, high), (left, high)]


def short(text: str, most: int) -> str:
    """The text on one line, cut to fit."""
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
