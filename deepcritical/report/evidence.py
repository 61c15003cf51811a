"""Which findings a report shows, and in what role."""

import textwrap
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import get_args

from deepcritical.models import (
    Appraisal,
    Finding,
    Inquiry,
    NumberName,
    Paper,
    ResearchState,
    RowUse,
    Verdict,
    digest,
)
from deepcritical.report import wording

_LONGEST_NAME = 60
_SIDES = {
    "supports": "Quotes for",
    "contradicts": "Quotes against",
    "neutral": "Quotes that take neither side",
}
_PRECLINICAL = "Animal and cell studies"
_EXCLUDED = "Retracted or excluded"
_LAYOUTS = (
    "{events_treatment}/{total_treatment} vs {events_control}/{total_control}",
    "{mean_treatment} (SD {sd_treatment}) vs {mean_control} (SD {sd_control})",
    "{measure} {estimate} ({ci_lower} to {ci_upper})",
    "r = {r}",
    "{events}/{total}",
    "{measure} {estimate}",
)


@dataclass(frozen=True)
class Entry:
    """A finding, with its paper and with what the verdict rule did with it. Edits are applied."""

    finding: Finding
    paper: Paper
    row: RowUse
    numbers: Mapping[str, float]

    @property
    def id(self) -> str:
        return self.finding.id

    @property
    def name(self) -> str:
        """Where no author is known, the start of the title, cut between words."""
        if self.paper.authors or " " not in self.paper.title[:_LONGEST_NAME]:
            return self.paper.label
        return textwrap.shorten(self.paper.title.removesuffix("."), _LONGEST_NAME, placeholder="…")

    @property
    def participants(self) -> int | None:
        for names in (("total_treatment", "total_control"), ("n_treatment", "n_control"), ("n",), ("total",)):
            if all(name in self.numbers for name in names):
                return round(sum(self.numbers[name] for name in names))
        return self.finding.sample_size

    @property
    def data(self) -> str:
        """Its numbers in a few characters, the treatment arm first."""
        shown = {name: wording.exact(value) for name, value in self.numbers.items()}
        shown["measure"] = wording.symbol(self.finding.measure) if self.finding.measure else ""
        for layout in _LAYOUTS:
            with suppress(KeyError):
                return layout.format_map(shown).strip()
        return ""

    @property
    def counts(self) -> bool:
        return self.row.use in ("pooled", "counted")

    @property
    def excluded(self) -> bool:
        return self.row.use == "excluded" or self.paper.integrity.struck

    @property
    def preclinical(self) -> bool:
        return self.finding.species in ("animal", "cell")

    @property
    def description(self) -> str:
        """What a reader needs beside its quote."""
        finding, status = self.finding, self.paper.integrity.status
        facts = [
            wording.DESIGNS[finding.design] * (finding.design != "unknown"),
            f"in {finding.species}s" * self.preclinical,
            f"{self.row.stance} the hypothesis" * (self.preclinical and self.row.stance != "neutral"),
            "preprint" * self.paper.preprint,
            {"concern": "expression of concern", "clear": "", "unchecked": ""}.get(status, status),
            {"partial": "partly indirect", "indirect": "indirect"}.get(finding.directness, ""),
            "not counted" * (not self.counts),
        ]
        return "; ".join(filter(None, facts))

    @property
    def tabulated(self) -> bool:
        """Its quote is a row of data, not a sentence."""
        return bool(self.paper.rows)


def entries(state: ResearchState, inquiry: Inquiry) -> list[Entry]:
    """The findings that bear on the hypothesis. A paper that is merely near the topic is not cited."""
    from deepcritical.stats.edits import edited

    uses = {row.finding_id: row for row in inquiry.verdict.rows} if inquiry.verdict else {}
    table = edited(state.study_table(inquiry), state.edits_of(inquiry))
    found = [
        Entry(
            finding.model_copy(update=row.model_dump(include=set(Appraisal.model_fields))),
            state.papers[finding.paper_id],
            uses.get(finding.id) or _undecided(finding),
            row.model_dump(include=set(get_args(NumberName)), exclude_none=True),
        )
        for finding, row in zip(inquiry.findings, table, strict=True)
    ]
    covered = any(entry.counts for entry in found)
    return [entry for entry in found if _bears(entry, covered)]


def reason(inquiry: Inquiry, verdict: Verdict) -> str:
    """The rule sees only an empty table. Not searched, failed and nothing found are three statements."""
    if inquiry.findings:
        return verdict.reason
    if not inquiry.searches:
        return "The literature was not searched."
    if all(search.status == "failed" for search in inquiry.searches):
        return "Every search failed, which is not the same as finding nothing."
    if lost := len(inquiry.papers_with("unreadable")):
        return f"{verdict.reason} But {wording.count(lost, 'paper')} could not be read."
    return verdict.reason


def everything(state: ResearchState) -> list[Entry]:
    return [entry for inquiry in state.inquiries for entry in entries(state, inquiry)]


def quotes(found: list[Entry]) -> dict[str, list[Entry]]:
    """The quoted sentences under their headings. Rows of data stand in the table of studies instead."""
    groups: dict[str, list[Entry]] = {heading: [] for heading in (*_SIDES.values(), _PRECLINICAL, _EXCLUDED)}
    for entry in sorted(strongest(found), key=lambda entry: not entry.counts):
        if not entry.tabulated:
            apart = _EXCLUDED if entry.excluded else _PRECLINICAL if entry.preclinical else ""
            groups[apart or _SIDES[entry.row.stance]].append(entry)
    return {heading: group for heading, group in groups.items() if group}


def effects(inquiry: Inquiry) -> dict[str, str]:
    """Each pooled finding's effect and 95% interval, on the scale people read."""
    analysis = inquiry.verdict.analysis if inquiry.verdict else None
    return (
        {each.finding_id: each.point.text(analysis.measure) for each in analysis.effects} if analysis else {}
    )


def strongest(found: list[Entry]) -> list[Entry]:
    """The best design first, then the clearest reading."""
    designs = list(wording.DESIGNS)
    return sorted(found, key=lambda entry: (designs.index(entry.finding.design), -entry.finding.confidence))


def key(paper: Paper) -> str:
    """What cites a paper as a whole. Its own id may hold any character."""
    return f"P{digest(paper.id)[:8]}"


def suggesting(state: ResearchState, inquiry: Inquiry) -> list[Paper]:
    """The papers that an exploratory hypothesis was drawn from."""
    return [state.papers[id] for id in inquiry.hypothesis.suggested_by if id in state.papers]


def cited_papers(state: ResearchState) -> list[Paper]:
    papers = [
        paper
        for inquiry in state.inquiries
        for paper in [entry.paper for entry in entries(state, inquiry)] + suggesting(state, inquiry)
    ]
    return list({paper.id: paper for paper in papers}.values())


def _undecided(finding: Finding) -> RowUse:
    return RowUse(finding_id=finding.id, study="", use="context", stance=finding.stance)


def _bears(entry: Entry, covered: bool) -> bool:
    finding = entry.finding
    if entry.counts or entry.row.by_user:
        return True
    takes_a_side = entry.row.stance != "neutral"
    if finding.directness == "indirect":
        return takes_a_side and (covered or entry.preclinical)
    return takes_a_side or finding.direction != "unclear" or bool(finding.numbers)
