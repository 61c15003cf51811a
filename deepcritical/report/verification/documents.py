"""report.json, the notebook and its exports against the state."""

import json
import re
from collections.abc import Iterator
from html import unescape
from itertools import islice
from pathlib import Path

from deepcritical.errors import InputError
from deepcritical.models import VERDICT_MIME, ResearchState, ValidationResult
from deepcritical.report import checking, publishing, sections
from deepcritical.report.formats.blocks import KEY, PLOTLY_MIME, Node, displayed
from deepcritical.report.notebook import Notebook
from deepcritical.report.schema import summary
from deepcritical.report.verification.comparing import altered_lines, differences

_MOST_ERRORS = 20


def check(state: ResearchState, folder: Path, result: ValidationResult) -> publishing.Edition | None:
    """Add to the result's errors and warnings, and return the notebook as it is saved."""
    result.errors += _summary(state, folder / "report.json")
    result.errors += _draft(state)
    try:
        fresh = publishing.fresh_notebook(state, folder)
        path = publishing.edition(fresh, folder).path
        if not path.exists():
            # No notebook was made from the run as it is now, so the latest must answer for it.
            path = max(
                publishing.notebooks(folder), key=lambda each: (len(each.name), each.name), default=path
            )
        saved = publishing.read_notebook(path)
    except (InputError, FileNotFoundError) as error:
        result.errors.append(str(error) if isinstance(error, InputError) else "report.ipynb is missing.")
        return None
    if path.name != "report.ipynb":
        result.warnings.append(f"The run changed after report.ipynb was edited, so {path.name} was checked.")
    _notebook(path.name, saved, fresh, result)
    for format in ("md", "html"):
        result.errors += islice(_export(folder / f"report.{format}", format, fresh), _MOST_ERRORS)
    return publishing.Edition(path, saved)


def _summary(state: ResearchState, path: Path) -> Iterator[str]:
    try:
        found = json.loads(path.read_bytes())
    except (OSError, ValueError):
        yield "report.json is missing, or is not JSON."
        return
    for difference in islice(differences(found, summary(state)), _MOST_ERRORS):
        yield f"report.json: {difference}."


def _draft(state: ResearchState) -> Iterator[str]:
    """A model's prose is stored, not derived, so it goes through its checks again."""
    shown = sections.current(state)
    for section in sections.outline(state):
        if (text := shown[section.brief.title]).basis:
            for fault in checking.check(text.content, section, state).faults:
                yield f"state.json, section {text.title}: {fault}"


def _notebook(name: str, saved: Notebook, fresh: Notebook, result: ValidationResult) -> None:
    ours = {cell["id"]: cell for cell in fresh["cells"]}
    theirs = {cell.get("id"): cell for cell in saved["cells"]}
    for id, cell in ours.items():
        if id not in theirs:
            result.warnings.append(f"{name}: the cell {id} has been removed.")
            continue
        # Outputs that the user has cleared say nothing false.
        if theirs[id].get("outputs") and "author" not in cell["metadata"].get(KEY, {}):
            changed = differences(_results(theirs[id]), _results(cell), "output")
            result.errors += (f"{name}, cell {id}: {each}." for each in islice(changed, 3))
        if theirs[id]["source"] != cell["source"]:
            altered = list(altered_lines(theirs[id]["source"], cell["source"]))
            result.errors += (f"{name}, cell {id}, line {line}: it {fault}." for line, fault in altered)
            if not altered:
                result.warnings.append(f"{name}: the cell {id} has been edited. Added words are not checked.")
    if added := sum(cell.get("id") not in ours and bool(cell["source"].strip()) for cell in saved["cells"]):
        result.warnings.append(f"{name}: {added} of its cells are the user's own. Their text is not checked.")

    quotes = saved["metadata"].get(KEY, {}).get("quotes")
    result.errors += (
        f"{name}: {each}." for each in differences(quotes, fresh["metadata"][KEY]["quotes"], "quotes")
    )
    text, published = ("\n".join(cell["source"] for cell in each["cells"]) for each in (saved, fresh))
    for quote in set(re.findall(r"^> (?:~~)?“.*", text, re.M)) - set(published.splitlines()):
        result.errors.append(f"{name}: no finding has the quote {quote[2:92]}")
    for reference in sorted(
        set(re.findall(r"\]\(#(ref-\d+)", text)) - set(re.findall(r'id="(ref-\d+)"', text))
    ):
        result.errors.append(f"{name}: a citation leads to {reference}, which is not among the references.")


def _results(cell: Node) -> dict[str, object]:
    """A drawing's shapes vary with the version of matplotlib. Its words do not."""
    drawings = displayed(cell, "image/svg+xml")
    return {
        "verdict": [verdict | {"version": ""} for verdict in displayed(cell, VERDICT_MIME)],
        "plot": [plot.get("data") for plot in displayed(cell, PLOTLY_MIME)],
        "text": displayed(cell, "text/plain"),
        "labels": [re.findall(r">([^<]+)</text>", drawing) for drawing in drawings],
    }


def _export(path: Path, format: str, fresh: Notebook) -> Iterator[str]:
    if not path.is_file():
        return
    expected, _ = publishing.convert(fresh, format, path.parent)
    texts = [path.read_text(encoding="utf-8", errors="replace"), str(expected)]
    if format == "html":
        texts = [_visible(text) for text in texts]
    else:
        texts = [re.sub(r"figure-\d+", "", text) for text in texts]
    for line, fault in altered_lines(*texts):
        yield f"{path.name}, line {line}: it {fault}." if format == "md" else f"{path.name}: it {fault}."


def _visible(page: str) -> str:
    page = re.sub(r"<(script|style|nav)\b.*?</\1>", "", page, flags=re.S)
    page = re.sub(r"<blockquote>([^<\n][^<]*)</blockquote>", r"“\1”", page)
    lines = unescape(re.sub("<[^>]*>", "", re.sub(r"</t[dh]>\s*", " | ", page))).splitlines()
    return "\n".join(filter(None, map(str.strip, lines)))
