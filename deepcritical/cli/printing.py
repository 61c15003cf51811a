"""A run, for a terminal."""

import json
import re
import sys
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deepcritical.models import AgentEvent, Inquiry
    from deepcritical.run import Run

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_UNSHOWN = ("started", "delta", "task_started", "assessment")


def say(text: str, *, progress: bool = False) -> None:
    """Print text from anywhere. Control characters could rewrite the terminal, so they are dropped."""
    print(_CONTROL.sub("", text), file=sys.stderr if progress else sys.stdout, flush=True)


def say_json(data: Any) -> None:
    print(json.dumps(data, indent=2))


def watch(run: "Run") -> None:
    def show(event: "AgentEvent") -> None:
        if event.message and event.type not in _UNSHOWN:
            say(f"  {event.message}", progress=True)

    if run.running:
        say(f"Researching with the {run.settings.engine} engine: {run.state.question}", progress=True)
        run.subscribe(show)


def outcome(run: "Run") -> str:
    state = run.state
    lines = [state.question, *(line for inquiry in state.inquiries for line in _verdict(inquiry))]
    if state.parsed and not state.inquiries:
        lines.append("  Inconclusive: what was searched suggests no hypothesis to test.")
    for analysis in state.data_analyses:
        shown = analysis.error or analysis.cells[-1].result.output
        lines += [f"  Your data, {analysis.file}:", textwrap.indent(shown.strip(), "      ")]
    lines += [_wrapped(change, "  Changed: ") for change in state.changes]
    if state.stop_reason:
        lines.append(_wrapped(state.stop_reason, "  Partial: "))
    reports = [path for name in ("report.html", "report.ipynb") if (path := run.folder / name).exists()]
    return "\n".join([*lines, *(f"  Report: {path}" for path in reports[:1])])


def _verdict(inquiry: "Inquiry") -> Iterator[str]:
    from deepcritical.report.evidence import reason

    yield _wrapped(inquiry.hypothesis.statement, f"  {inquiry.id}  ")
    if (verdict := inquiry.verdict) is None:
        yield "      not decided"
        return
    effect = ""
    if pooled := verdict.pooled:
        to = "-" if pooled.ci_lower >= 0 else " to "
        effect = f", {pooled.measure} {pooled.estimate:.2f} ({pooled.ci_lower:.2f}{to}{pooled.ci_upper:.2f})"
    yield f"      {verdict.verdict}{effect}; provisional certainty {verdict.certainty}"
    for text in (reason(inquiry, verdict), *verdict.caveats):
        yield _wrapped(text, "      ")


def _wrapped(text: str, lead: str) -> str:
    """Wrapped for a terminal, and on one line for a pipe."""
    if not sys.stdout.isatty():
        return lead + text
    return textwrap.fill(text, 100, initial_indent=lead, subsequent_indent=" " * len(lead))
