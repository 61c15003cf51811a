"""The tables of a report, as rows of text by column."""

from collections.abc import Iterator

from deepcritical.models import Edit, Inquiry, Protocol, ResearchState, Verdict
from deepcritical.models.pooling import printed
from deepcritical.report import evidence, methods, prose, wording
from deepcritical.report.evidence import Entry
from deepcritical.report.markup import Markdown, cite, escape

Row = dict[str, str]

_STANCES = {"supports": "For", "contradicts": "Against", "neutral": "Neither"}
_ORIGINS = {"exploratory": " (exploratory)"}
_TERMS_SHOWN = 15


def summary_of_findings(state: ResearchState) -> Iterator[Row]:
    for inquiry in state.inquiries:
        verdict = inquiry.verdict
        yield {
            "Hypothesis": named(inquiry),
            "Verdict": Markdown(f"**{verdict.verdict.capitalize()}**") if verdict else "Not decided",
            "Effect (95% CI)": effect(state, inquiry),
            "Certainty": verdict.certainty.capitalize() if verdict else "–",
            "Reason": _reason(inquiry, verdict) if verdict else "The run ended first.",
        }


def _reason(inquiry: Inquiry, verdict: Verdict) -> str:
    return " ".join([evidence.reason(inquiry, verdict), *prose.cautions(verdict, verdict.reason)])


def named(inquiry: Inquiry) -> str:
    hypothesis = inquiry.hypothesis
    return f"{inquiry.id}. {hypothesis.statement.removesuffix('.')}{_ORIGINS.get(hypothesis.origin, '')}"


def effect(state: ResearchState, inquiry: Inquiry) -> str:
    verdict = inquiry.verdict
    if verdict and verdict.pooled:
        event = " of the opposite event," * verdict.pooled.inverted
        return f"{wording.effect(verdict.pooled)}{event} in {wording.count(verdict.pooled.k, 'study')}"
    counted = sum(entry.counts for entry in evidence.entries(state, inquiry))
    return f"Qualitative, from {wording.count(counted, 'study')}" if counted else "–"


def protocols(state: ResearchState) -> Iterator[Row]:
    for inquiry in state.inquiries:
        protocol = inquiry.hypothesis.protocol
        edited = any(edit.field == "delta" for edit in state.edits_of(inquiry))
        yield {
            "No.": inquiry.id,
            "Population": protocol.population or {"human": "People"}.get(protocol.species, ""),
            "Exposure": protocol.exposure,
            "Comparator": protocol.comparator,
            "Outcome": ", ".join(filter(None, [protocol.outcome, protocol.time_point])),
            "Prediction": _prediction(protocol),
            "Effect that matters (δ)": _delta(protocol, inquiry.verdict) + " (edited later)" * edited,
            "Frozen on": wording.day(protocol.frozen_on) if protocol.frozen_on else "",
        }


def _prediction(protocol: Protocol) -> str:
    change = "difference" if protocol.direction == "any" else protocol.direction
    return f"{'no ' * protocol.negated}{change}, {protocol.claim}"


def _delta(protocol: Protocol, verdict: Verdict | None) -> str:
    if verdict and verdict.pooled and verdict.delta is not None:
        default = " (default)" * verdict.delta_is_default
        return f"{wording.symbol(verdict.pooled.measure)} {printed(verdict.delta)}{default}"
    return wording.exact(protocol.delta) if protocol.delta else ""


def set_aside(state: ResearchState) -> Iterator[Row]:
    counts = {inquiry.id: methods.set_aside(state, inquiry) for inquiry in state.inquiries}
    reasons = dict.fromkeys(reason for each in counts.values() for reason in each)
    for reason in sorted(reasons, key=lambda reason: reason.startswith(methods.NOT_COUNTED)):
        yield {"Reason": reason} | {id: f"{each.get(reason, 0):,}" for id, each in counts.items()}


def lost(state: ResearchState) -> Iterator[Row]:
    """Papers that could not be read, or whose proposed quote was refused."""
    for inquiry in state.inquiries:
        groups: dict[str, list[str]] = {}
        for id in inquiry.papers_with("unreadable", "rejected"):
            name = state.papers[id].label if id in state.papers else id
            groups.setdefault(wording.sentence(inquiry.hits[id].reason), []).append(name)
        for reason, names in groups.items():
            yield {"Hypothesis": inquiry.id, "Papers": escape("; ".join(names)), "What went wrong": reason}


def edits(state: ResearchState) -> Iterator[Row]:
    for inquiry in state.inquiries:
        papers = {finding.id: state.papers[finding.paper_id] for finding in inquiry.findings}
        for edit in state.edits_of(inquiry):
            yield {
                "Hypothesis": inquiry.id,
                "Study": papers[edit.finding_id].label if edit.finding_id in papers else "",
                "Change": _change(edit),
                "Reason": edit.reason or (str(edit.value or "") if edit.field == "excluded" else ""),
                "Date": wording.day(edit.made_at),
            }


def _change(edit: Edit) -> str:
    if edit.field == "excluded":
        return "Excluded" if edit.value else "Included again"
    name = "smallest effect that matters" if edit.field == "delta" else edit.field.replace("_", " ")
    value = wording.exact(edit.value) if isinstance(edit.value, float) else edit.value
    return f"{name} set to {value}" if value else f"{name} cleared"


def studies(inquiry: Inquiry, found: list[Entry]) -> Iterator[Row]:
    effects = evidence.effects(inquiry)
    measure = inquiry.verdict.analysis.measure if inquiry.verdict and inquiry.verdict.analysis else None
    for entry in sorted(found, key=lambda entry: (entry.excluded, not entry.counts)):
        finding = entry.finding
        design = {"unknown": "", "case-series": "case series"}.get(finding.design, finding.design)
        yield {
            "Study": study(entry),
            "Design": ", ".join(filter(None, [design, finding.species * entry.preclinical])),
            "Size": f"{entry.participants:,}" if entry.participants else "",
            "As reported": "" if _repeats(entry, effects.get(entry.id)) else entry.data,
            f"{wording.symbol(measure) if measure else ''} (95% CI)": effects.get(entry.id, ""),
            "Stance": _STANCES[entry.row.stance],
            "Use": _use(entry) if inquiry.verdict else "",
        }


def _repeats(entry: Entry, effect: str | None) -> bool:
    values = [printed(entry.numbers.get(name, 0)) for name in ("estimate", "ci_lower", "ci_upper")]
    return " vs " not in entry.data and effect == "{} ({} to {})".format(*values)


def study(entry: Entry) -> Markdown:
    name = escape(entry.name)
    return Markdown(f"{f'~~{name}~~' if entry.paper.integrity.struck else name} {cite(entry.id)}")


def _use(entry: Entry) -> str:
    if entry.paper.integrity.struck:
        return entry.paper.integrity.status
    return entry.row.use + " by the user" * (entry.excluded and entry.row.by_user)


def left_out(found: list[Entry]) -> Iterator[Row]:
    """Studies that were left out for one reason share a row."""
    groups: dict[tuple[str, str], list[Entry]] = {}
    for entry in found:
        if entry.row.use != "pooled" and (entry.finding.left_out or entry.numbers or not entry.counts):
            why = " ".join(map(wording.sentence, filter(None, [entry.row.reason, entry.finding.left_out])))
            groups.setdefault(("Numbers" if entry.counts else "Finding", why), []).append(entry)
    for (what, why), group in groups.items():
        if why:
            yield {"Studies": Markdown("; ".join(map(study, group))), "Left out": what, "Why": why}


def annotations(state: ResearchState) -> Iterator[Row]:
    """The best-attested terms, and every one that the gene is known not to have."""
    ranked = sorted(
        state.gene.annotations if state.gene else [], key=lambda each: -(each.confidence_score or 0)
    )
    best = {each.go_id: each for each in reversed(ranked) if not each.negated}
    affirmed = [each for each in ranked if best.get(each.go_id) is each][:_TERMS_SHOWN]
    for each in affirmed + [each for each in ranked if each.negated]:
        yield {
            "Term": f"{'NOT ' * each.negated}{each.go_term}",
            "Identifier": each.go_id,
            "Aspect": each.aspect.replace("_", " "),
            "Evidence": each.evidence_code,
            "Weight": "" if each.confidence_score is None else f"{each.confidence_score:.2f}",
        }


def searches(state: ResearchState) -> Iterator[Row]:
    for purpose, record in methods.searches(state):
        failed = record.status == "failed"
        yield {
            "For": purpose,
            "Source": wording.source(record.source).removeprefix("the "),
            "Query": escape(record.query),
            "Date (UTC)": f"{record.searched_at:%Y-%m-%d %H:%M}",
            "Matched": "" if failed or record.matched is None else f"{record.matched:,}",
            "Retrieved": "Failed" if failed else f"{record.retrieved:,}",
            "Remarks": " ".join(map(wording.sentence, filter(None, [record.error, *record.warnings]))),
        }
