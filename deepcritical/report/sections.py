"""What each section's writer is told, and which text of a section may be shown."""

from dataclasses import dataclass

from deepcritical.models import Cell, Inquiry, ReportSection, ResearchState, SectionBrief, digest
from deepcritical.report import evidence, methods, prose, wording
from deepcritical.report.evidence import Entry

METHODS = "Methods"


@dataclass(frozen=True)
class Section:
    order: int
    brief: SectionBrief
    inquiries: list[Inquiry]
    """The hypotheses that it speaks of."""

    @property
    def from_log(self) -> bool:
        return self.brief.title == METHODS

    @property
    def basis(self) -> str:
        return digest(*self.brief.verdicts, *self.brief.findings.values())

    def assembled(self, note: str = "") -> ReportSection:
        return ReportSection(
            title=self.brief.title, content=self.brief.assembled, order=self.order, note=note
        )

    def written(self, content: str, note: str = "") -> ReportSection:
        return self.assembled(note).model_copy(update={"content": content, "basis": self.basis})


def outline(state: ResearchState) -> list[Section]:
    """Every section of prose, in order."""
    everything = state.inquiries
    plan = [
        ("Executive summary", "The answer, its size and its certainty, for someone who reads no further.",
         prose.executive_summary(state), everything),
        ("Introduction", "The question, why it matters, and the hypotheses. No results.",
         prose.introduction(state), everything),
        (METHODS, "What was done.", methods.narrative(state), []),
        *(
            (results_title(inquiry), "What the studies found, and which step decided the verdict.",
             prose.results(state, inquiry), [inquiry])
            for inquiry in everything
        ),
        ("Discussion", "How far the verdicts can be trusted, and where and why the studies disagree.",
         prose.discussion(state), everything),
        ("Future directions", "What would change each verdict, and the study or search to do next.",
         prose.future_directions(state), everything),
    ]  # fmt: skip
    standings = {inquiry.id: prose.standing(state, inquiry) for inquiry in everything}
    citable = {inquiry.id: _citable(state, inquiry) for inquiry in everything}
    return [
        Section(
            order,
            SectionBrief(
                title=title,
                question=state.question,
                purpose=purpose,
                assembled=assembled,
                verdicts=[standings[inquiry.id] for inquiry in inquiries],
                findings={id: text for inquiry in inquiries for id, text in citable[inquiry.id].items()},
            ),
            inquiries,
        )
        for order, (title, purpose, assembled, inquiries) in enumerate(plan, 1)
    ]


def results_title(inquiry: Inquiry) -> str:
    return f"Results: {inquiry.id}"


def current(state: ResearchState) -> dict[str, ReportSection]:
    """The text of each section. A model's is shown only while all that it was written from still holds."""
    drafted = {section.title: section for section in state.draft.sections} if state.draft else {}
    shown = {}
    for section in outline(state):
        draft = drafted.get(section.brief.title)
        if draft and draft.basis == section.basis:
            shown[draft.title] = draft
        elif draft and draft.basis:
            shown[draft.title] = section.assembled(
                "The evidence changed after the model wrote this section, so code assembled it afresh."
            )
        else:
            shown[section.brief.title] = section.assembled(draft.note if draft else "")
    return shown


def extra_figures(state: ResearchState) -> list[Cell]:
    """A model's figures read the study table, which edits pass over and an unfinished update changes."""
    return state.draft.figures if state.draft and not (state.edits or state.stop_reason) else []


def _citable(state: ResearchState, inquiry: Inquiry) -> dict[str, str]:
    sources = {
        evidence.key(paper): f"{paper.label}, which suggested {inquiry.id}: {paper.title}"
        for paper in evidence.suggesting(state, inquiry)
    }
    effects = evidence.effects(inquiry)
    return sources | {
        entry.id: _describe(entry, inquiry, effects.get(entry.id, ""))
        for entry in evidence.entries(state, inquiry)
    }


def _describe(entry: Entry, inquiry: Inquiry, effect: str) -> str:
    finding, row = entry.finding, entry.row
    facts = [
        entry.paper.label,
        wording.DESIGNS[finding.design],
        f"{finding.species} subjects" * (finding.species != "unknown"),
        f"n = {entry.participants}" * bool(entry.participants),
        f"{row.stance} ({inquiry.id})",
        f"{row.use}: {row.reason}" if row.reason else row.use,
        entry.data,
        effect and f"effect, with its 95% CI, {effect}",
    ]
    return f"{'; '.join(filter(None, facts))}. Quote: {finding.quote}"
