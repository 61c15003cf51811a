"""The sections as code assembles them: plain text in which `[@id]` cites a finding."""

import re
from collections import Counter
from collections.abc import Iterable

from deepcritical.models import DataAnalysis, Inquiry, Pooled, Protocol, ResearchState, Verdict
from deepcritical.models.pooling import MEASURE_NAMES, printed
from deepcritical.report import evidence, wording
from deepcritical.report.evidence import Entry
from deepcritical.report.wording import count, listing, quoted, sentence, was

_QUANTITIES = {"RR": "risk", "OR": "odds", "HR": "hazard", "IRR": "rate"}
_GRAVE = ("establish cause", "holds in people", "the opposite of")
_LONGEST_QUOTE = 420


def executive_summary(state: ResearchState) -> str:
    untested = [f"No hypothesis was tested, so this report does not answer {quoted(state.question)}."]
    answers = [_summarise(state, inquiry) for inquiry in state.inquiries] or [untested]
    return paragraphs([*answers, *map(_own_data, state.data_analyses)])


def introduction(state: ResearchState) -> str:
    several = len(state.inquiries) > 1
    task = f"tests {count(len(state.inquiries), 'hypothesis')} that arise from" if several else "addresses"
    opening = sentence(f"This rapid automated evidence summary {task} {quoted(state.question)}")
    return paragraphs([[opening], *(_introduce(state, inquiry) for inquiry in state.inquiries)])


def results(state: ResearchState, inquiry: Inquiry) -> str:
    found = evidence.entries(state, inquiry)
    verdict = inquiry.verdict
    if verdict is None:
        return paragraphs([[_yield(inquiry, found), "The run ended before this hypothesis was decided."]])
    studies = [_yield(inquiry, found), _included(found), _heaviest(verdict, found), _spread(verdict)]
    step = f"The deciding step was {verdict.deciding_step}."
    return paragraphs([[*studies, step * (verdict.basis != "no evidence")]])


def discussion(state: ResearchState) -> str:
    return paragraphs(_discuss(state, inquiry) for inquiry in state.inquiries) or (
        "With no hypothesis tested, nothing can be concluded either way."
    )


def future_directions(state: ResearchState) -> str:
    return paragraphs(_next_steps(state, inquiry) for inquiry in state.inquiries) or (
        "Ask again with a claim that names an exposure and an outcome, or give a hypothesis of your own."
    )


def standing(state: ResearchState, inquiry: Inquiry) -> str:
    """All that was computed about a hypothesis, for a model that writes about it."""
    verdict, found = inquiry.verdict, evidence.entries(state, inquiry)
    if verdict is None:
        return _answer(inquiry)
    size = _size(verdict.pooled, _in_running_text(state, inquiry), found) if verdict.pooled else ""
    parts = [
        _answer(inquiry),
        verdict.reason,
        size,
        _spread(verdict),
        *verdict.certainty_reasons,
        *verdict.caveats,
    ]
    return paragraphs([map(sentence, [*parts, verdict.would_change])])


def cautions(verdict: Verdict, said: str = "") -> list[str]:
    """The caveats that change what a verdict means, and so go wherever it goes, unless already said."""
    grave = [caveat for caveat in verdict.caveats if any(words in caveat for words in _GRAVE)]
    return [caveat for caveat in grave if not any(words in caveat and words in said for words in _GRAVE)]


def paragraphs(groups: Iterable[Iterable[str]]) -> str:
    joined = (" ".join(" ".join(group).split()) for group in groups)
    return "\n\n".join(filter(None, joined))


def _cite(found: Iterable[Entry]) -> str:
    return "".join(f"[@{entry.id}]" for entry in found)


def _in_running_text(state: ResearchState, inquiry: Inquiry) -> Protocol:
    """The part that opened the statement loses its capital, unless it is a name."""
    hypothesis = inquiry.hypothesis
    seen = " ".join([state.question, *(finding.quote for finding in inquiry.findings)])
    lowered = {}
    for name in ("exposure", "outcome"):
        part = getattr(hypothesis.protocol, name)
        word = re.match(r"[A-Z][a-z]+(?![\w'’])", part)
        if word and hypothesis.statement.startswith(part) and not re.search(rf"[a-z,] {word[0]}\b", seen):
            lowered[name] = part[0].lower() + part[1:]
    return hypothesis.protocol.model_copy(update=lowered)


def _own_data(analysis: DataAnalysis) -> list[str]:
    """Our templates print their main estimate first. What a model's code printed is left to its cell."""
    table = f"The user's own table {analysis.file.removeprefix('data/')}"
    if analysis.error:
        return [sentence(f"{table} could not be analysed: {analysis.error}")]
    lines = [
        line
        for cell in analysis.cells
        if cell.author == "template"
        for line in cell.result.output.splitlines()
    ]
    estimate = next((line for line in lines if "95% CI" in line and "  " not in line), "The results show it")
    return [f"{table} was analysed apart from the literature.", sentence(estimate)]


def _summarise(state: ResearchState, inquiry: Inquiry) -> list[str]:
    verdict, found = inquiry.verdict, evidence.entries(state, inquiry)
    opening = _answer(inquiry)
    if verdict is None:
        return [opening]
    if verdict.pooled and verdict.verdict == "supported" and "smaller than" not in verdict.reason:
        body = [_size(verdict.pooled, _in_running_text(state, inquiry), found)]
    else:
        body = [evidence.reason(inquiry, verdict)]
    if verdict.verdict == "inconclusive" or not verdict.pooled:
        body += [_best_quote(inquiry, found, stance) for stance in ("supports", "contradicts")]
        body.append(_unread(inquiry))
    return [opening, *body, *cautions(verdict, " ".join(body)), _failed(inquiry)]


def _answer(inquiry: Inquiry) -> str:
    kind = "Exploratory hypothesis" if inquiry.hypothesis.origin == "exploratory" else "Hypothesis"
    subject = f"{kind} {inquiry.id}, {quoted(inquiry.hypothesis.statement)},"
    verdict = inquiry.verdict
    if verdict is None:
        return f"{subject} was not decided before the run ended."
    if verdict.verdict != "inconclusive":
        how = " by an effect the other way" if verdict.opposite else ""
        if any("establish cause" in caveat for caveat in verdict.caveats):
            how = f" as an association{how and ','}{how}"
        return f"{subject} is {verdict.verdict}{how}, with {verdict.certainty} certainty."
    leaning = {
        "for": ", though the evidence leans towards it",
        "against": ", though the evidence leans against it",
    }
    return f"{subject} is inconclusive{leaning.get(verdict.leaning, '')}."


def _size(pooled: Pooled, protocol: Protocol, found: list[Entry]) -> str:
    used = [entry for entry in found if entry.row.use == "pooled"]
    where = f"In a single study {_cite(used)}" if pooled.k == 1 else f"Across {count(pooled.k, 'study')}"
    if participants := _participants(used):
        where += f" ({count(participants, 'participant')})"
    name, estimate = MEASURE_NAMES[pooled.measure], printed(pooled.estimate)
    bounds = f"95% CI {wording.bounds(pooled)}"
    quantity = None if pooled.inverted else _QUANTITIES.get(pooled.measure)
    if not (quantity and protocol.exposure and protocol.outcome) or pooled.ci_lower <= 1 <= pooled.ci_upper:
        return f"{where}, the {name} was {estimate} ({bounds})."
    change = f"{abs(pooled.estimate - 1):.0%} {'lower' if pooled.estimate < 1 else 'higher'}"
    return (
        f"{where}, the {quantity} of {protocol.outcome} {'were' if quantity == 'odds' else 'was'} "
        f"{change} with {protocol.exposure} ({name} {estimate}, {bounds})."
    )


def _participants(found: list[Entry]) -> int | None:
    """A total only where every study gives its size, and none has two rows that could share an arm."""
    sizes = [entry.participants or 0 for entry in found if not entry.preclinical]
    whole = len(sizes) == len({entry.paper.id for entry in found}) == len(found)
    return sum(sizes) if whole and all(sizes) else None


def _best_quote(inquiry: Inquiry, found: list[Entry], stance: str) -> str:
    candidates = [
        entry
        for entry in evidence.strongest(found)
        if entry.row.stance == stance and not (entry.tabulated or entry.excluded)
        if (entry.counts or entry.finding.directness == "direct")
        and len(entry.finding.quote) <= _LONGEST_QUOTE
    ]
    if not candidates:
        return ""
    suggesting = inquiry.hypothesis.suggested_by
    best = min(candidates, key=lambda entry: (not entry.counts, entry.paper.id in suggesting))
    design = wording.DESIGNS[best.finding.design] if best.finding.design != "unknown" else "study"
    setting = f" in {best.finding.species}s" * best.preclinical
    source = f"a {design}{setting}{'' if best.counts else ', which is not counted,'}"
    if best.paper.id in suggesting:
        source = "the paper that suggested it"
    side = "In its favour" if stance == "supports" else "Against it"
    return f"{side}, {source} reports: {quoted(best.finding.quote)} {_cite([best])}."


def _unread(inquiry: Inquiry) -> str:
    unread = len(inquiry.papers_with("unread", "queued"))
    return f"The run left {count(unread, 'relevant paper')} unread." if unread else ""


def _failed(inquiry: Inquiry) -> str:
    names = [wording.source(name) for name in inquiry.failed_sources]
    return f"The search of {listing(names)} failed, so studies may be missing." if names else ""


def _introduce(state: ResearchState, inquiry: Inquiry) -> list[str]:
    hypothesis = inquiry.hypothesis
    sources = "".join(f"[@{evidence.key(paper)}]" for paper in evidence.suggesting(state, inquiry))
    drawn = f"was drawn from the literature {sources}, and is tested on other papers"
    origin = {
        "question": "is the question's own claim",
        "user": "was given by the user, and is tested as worded",
        "exploratory": f"is exploratory: it {drawn if sources else 'was proposed in the course of the run'}",
    }[hypothesis.origin]
    exploratory = hypothesis.origin == "exploratory"
    detail = sentence(hypothesis.rationale) if exploratory else _scope(hypothesis.protocol)
    return [f"{inquiry.id}, {quoted(hypothesis.statement)}, {origin}.", detail]


def _scope(protocol: Protocol) -> str:
    kind = "a causal claim" if protocol.claim == "causal" else "a claim of association"
    among = " about people" * (protocol.species == "human")
    against = f", with {protocol.comparator} as the comparator" if protocol.comparator else ""
    size = " The size that it names must be reached." * protocol.strict
    return f"It is read as {kind}{among}{against}.{size}"


def _yield(inquiry: Inquiry, found: list[Entry]) -> str:
    if not inquiry.searches:
        return "The literature was not searched."
    if not any(search.status == "ok" for search in inquiry.searches):
        return "Every search failed, which is not the same as finding nothing."
    if not inquiry.hits:
        return "The searches returned no record."
    returned = f"The searches returned {count(len(inquiry.hits), 'distinct record')}"
    read = len(inquiry.papers_with("finding", "no finding", "rejected"))
    if not read:
        return f"{returned}, of which none was {'read' if inquiry.relevant else 'on the topic'}."
    papers = len({entry.paper.id for entry in found})
    gave = f"{papers or 'none'} gave a finding that bears on the hypothesis"
    return f"{returned}; {read:,} {was(read)} read, and {gave}."


def _included(found: list[Entry]) -> str:
    counted = evidence.strongest([entry for entry in found if entry.counts])
    if not counted:
        return ""
    designs = Counter(entry.finding.design for entry in counted)
    kinds = listing(count(amount, wording.DESIGNS[design]) for design, amount in designs.items())
    years = sorted({entry.paper.year for entry in counted if entry.paper.year})
    period = ""
    if years and all(entry.paper.year for entry in counted):
        period = f", from {years[0]}" + (f" to {years[-1]}" if years[1:] else "")
    return f"The verdict rests on {kinds}{period}."


def _heaviest(verdict: Verdict, found: list[Entry]) -> str:
    if not verdict.analysis or verdict.analysis.k < 2:
        return ""
    top = max(verdict.analysis.effects, key=lambda effect: effect.weight)
    cited = _cite(entry for entry in found if entry.id == top.finding_id)
    return f"{top.study} {cited} carries the most weight in the pool, {top.weight:.0f}%."


def _spread(verdict: Verdict) -> str:
    analysis = verdict.analysis
    if not analysis or analysis.k < 2:
        return ""
    fit, measure = analysis.models["REML"], analysis.measure
    text = f"Heterogeneity was I² = {fit.I2:.0f}%"
    if analysis.prediction:
        text += f", and the 95% prediction interval for a new study is {analysis.prediction.limits(measure)}"
    return f"{text}. A common-effect model gives {analysis.cross_check.text(measure)}."


def _discuss(state: ResearchState, inquiry: Inquiry) -> list[str]:
    verdict, found = inquiry.verdict, evidence.entries(state, inquiry)
    if verdict is None:
        return [f"{inquiry.id} has no verdict, so nothing found for it so far should be taken as an answer."]
    several = len(state.inquiries) > 1
    name = f"{inquiry.id}, {quoted(inquiry.hypothesis.statement)}," if several else inquiry.id
    if not inquiry.findings and not any(search.status == "ok" for search in inquiry.searches):
        return [
            evidence.reason(inquiry, verdict),
            f"This report therefore says nothing of the studies on {inquiry.id}.",
        ]
    if verdict.basis == "no evidence":
        absence = f"No eligible test of {name} was found. That is no evidence against it."
        return [absence, *verdict.caveats, _failed(inquiry), _unread(inquiry)]
    return [
        f"Certainty in the verdict on {name} is provisionally {verdict.certainty}.",
        *map(_in_full, verdict.certainty_reasons),
        _dissent(verdict, found),
        *verdict.caveats,
    ]


def _in_full(reason: str) -> str:
    """The rule's reasons are written for a list."""
    opening = {"Starts": "It", "At": "It is", "Very": "It is", "Down": "It is rated"}.get(reason.split()[0])
    return f"{opening} {reason[0].lower()}{reason[1:]}" if opening else reason


def _dissent(verdict: Verdict, found: list[Entry]) -> str:
    counted = [entry for entry in evidence.strongest(found) if entry.counts]
    backing = [entry for entry in counted if entry.row.stance == "supports"]
    opposing = [entry for entry in counted if entry.row.stance == "contradicts"]
    if verdict.verdict == "inconclusive":
        both = backing and opposing
        return f"The studies disagree: {_names(backing)} for, {_names(opposing)} against." if both else ""
    other = opposing if verdict.verdict == "supported" else backing
    return f"Taken alone, {_names(other)} would point to the other verdict." if other else ""


def _names(found: list[Entry]) -> str:
    if len(found) > 3 or not all(entry.paper.authors or entry.tabulated for entry in found):
        return f"{count(len(found), 'study')} {_cite(found)}"
    return listing(f"{entry.paper.label} {_cite([entry])}" for entry in found)


def _next_steps(state: ResearchState, inquiry: Inquiry) -> list[str]:
    verdict, hypothesis = inquiry.verdict, inquiry.hypothesis
    if verdict is None:
        return [f"Resume the run to decide {inquiry.id}."]
    steps = [sentence(verdict.would_change)]
    if verdict.verdict == "inconclusive" and not verdict.pooled and hypothesis.data_requirements:
        steps.append(f"Data needed: {'; '.join(need.rstrip('.') for need in hypothesis.data_requirements)}.")
    if unread := len(inquiry.papers_with("unread", "queued")):
        steps.append(f"A deeper search would start with the {count(unread, 'relevant paper')} left unread.")
    if inquiry.failed_sources:
        steps.append(
            f"The search of {listing(map(wording.source, inquiry.failed_sources))} should be repeated."
        )
    if verdict.basis != "no evidence" and not any(
        edit.field == "risk_of_bias" for edit in state.edits_of(inquiry)
    ):
        steps.append("The studies still need a person's assessment of their risk of bias.")
    return [f"{inquiry.id}:", *steps] if len(state.inquiries) > 1 else steps
