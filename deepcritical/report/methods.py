"""What was done, told from the run's log. No model writes this."""

from collections import Counter
from pathlib import PureWindowsPath

from deepcritical.models import HitStatus, Inquiry, ResearchState, SearchRecord
from deepcritical.report import evidence, wording
from deepcritical.report.prose import paragraphs
from deepcritical.report.references import credit
from deepcritical.report.wording import count, day, listing
from deepcritical.settings import SAMPLE

NOT_COUNTED = "Finding not counted."
_SET_ASIDE: dict[HitStatus, str] = {
    "off topic": "Off topic",
    "unread": "Relevant, but ranked below the reading limit",
    "queued": "Still waiting to be read when the run ended",
    "unreadable": "Could not be read",
    "no finding": "Read, and held no finding",
    "rejected": "Proposed quote was not found in the source",
}


def narrative(state: ResearchState) -> str:
    return paragraphs([_searching(state), _notes(state), _reading(state), _deciding(state)])


def searches(state: ResearchState) -> list[tuple[str, SearchRecord]]:
    """Every search, with what it was for."""
    background = [("Background", record) for record in state.background]
    return background + [(inquiry.id, record) for inquiry in state.inquiries for record in inquiry.searches]


def set_aside(state: ResearchState, inquiry: Inquiry) -> dict[str, int]:
    """How many records the program set aside, for each reason. The user's exclusions are among the edits."""
    reasons = Counter({"Duplicate record": inquiry.duplicates})
    for status, reason in _SET_ASIDE.items():
        for id in inquiry.papers_with(status):
            unmatched = status == "off topic" and id in state.papers and state.papers[id].rows
            why = inquiry.hits[id].reason.rstrip(".") if unmatched else ""
            reasons[f"{reason}. {wording.upfirst(why)}" if why else reason] += 1
    for row in inquiry.verdict.rows if inquiry.verdict else []:
        if row.use in ("excluded", "context") and not row.by_user:
            reasons[f"{NOT_COUNTED} {row.reason.rstrip('.')}"] += 1
    return {reason: amount for reason, amount in reasons.items() if amount > 0}


def used_sample(state: ResearchState) -> bool:
    cautioned = any(credit(paper) != paper.note.strip() for paper in evidence.cited_papers(state))
    return cautioned or SAMPLE in state.config.get("library", [])


def limits(state: ResearchState) -> list[str]:
    papers = {entry.paper.id: entry.paper for entry in evidence.everything(state)}
    abstracts = sum(not (paper.body or paper.rows) for paper in papers.values())
    which = "every paper" if abstracts == len(papers) else count(abstracts, "paper")
    cut = sum((record.matched or 0) > record.retrieved for _, record in searches(state))
    assessed = any(edit.field == "risk_of_bias" for edit in state.edits)
    found = [
        "This is not a systematic review: no protocol was registered, and no person screened the records.",
        f"Risk of bias was {'assessed only where the user entered it' if assessed else 'not assessed'}. "
        "Selective reporting and residual confounding were not assessed.",
        f"For {which}, only the abstract was read, and abstracts favour striking results." * bool(abstracts),
        f"In {count(cut, 'search')}, more records matched than were retrieved." * bool(cut),
        *state.warnings,
        *(f"A step failed: {error.message}" for error in state.errors),
    ]
    return list(dict.fromkeys(wording.sentence(limit) for limit in found if limit))


def _searching(state: ResearchState) -> list[str]:
    records = [record for _, record in searches(state)]
    if not records:
        return ["The literature was not searched."]
    answered = dict.fromkeys(record.source for record in records if record.status == "ok")
    failed = {record.source: record.error for record in records if record.source not in answered}
    first, last = min(r.searched_at for r in records).date(), max(r.searched_at for r in records).date()
    when = f"on {day(first)}" if first == last else f"between {day(first)} and {day(last)}"
    names = listing(_source(state, name) for name in answered)
    return [
        f"DeepCritical searched {names} {when}." if answered else f"No source answered {when}.",
        *(
            f"The search of {_source(state, name)} failed: {error.rstrip('.')}."
            for name, error in failed.items()
        ),
        *(
            f"One search of {_source(state, name)} failed, though another was answered: {error.rstrip('.')}."
            for name, error in dict.fromkeys((r.source, r.error) for r in records if r.status == "failed")
            if name in answered
        ),
        "The appendix gives each query as it was sent.",
        _filters(state),
        _retractions(state),
    ]


def _source(state: ResearchState, name: str) -> str:
    # A Windows path parts at either kind of slash. The folders above a file are nobody else's business.
    files = [PureWindowsPath(path).name for path in state.config.get("library", [])]
    if name != "library" or not files:
        return wording.source(name)
    if files == [SAMPLE]:
        return "its sample library"
    return f"the user's library ({', '.join(files) if len(files) <= 5 else count(len(files), 'file')})"


def _filters(state: ResearchState) -> str:
    config = state.config
    filters = [
        f"papers from {config['year_from']} on" if config.get("year_from") else "",
        f"papers up to {config['year_to']}" if config.get("year_to") else "",
        f"{listing(config['designs'], 'or')} designs" if config.get("designs") else "",
        "studies of humans" if config.get("humans_only") else "",
    ]
    return f"Searches were limited to {listing(filter(None, filters))}." if any(filters) else ""


def _retractions(state: ResearchState) -> str:
    checks = [paper.integrity for paper in evidence.cited_papers(state)]
    made = [check for check in checks if check.status != "unchecked"]
    if not made:
        return "No paper was checked for retraction, so none is known to be clear." if checks else ""
    services = listing(dict.fromkeys(wording.source(name) for check in made for name in check.checked_with))
    dates = [check.checked_on for check in made if check.checked_on]
    how = (f" with {services}" if services else "") + (f" on {day(max(dates))}" if dates else "")
    struck, concerns = sum(check.struck for check in made), sum(check.status == "concern" for check in made)
    unchecked = len(checks) - len(made)
    which = f"{len(made)} of the {len(checks)} cited papers" if unchecked else "every cited paper"
    return (
        f"Retractions were checked for {which}{how}: {struck or 'none'} had been retracted or withdrawn, "
        f"and {concerns or 'none'} carried an expression of concern."
    ) + " The rest are not known to be clear." * bool(unchecked)


def _notes(state: ResearchState) -> list[str]:
    """Credits and cautions that come with the sources. One that holds for only some papers cites them."""
    papers = evidence.cited_papers(state)
    notes: dict[str, list[str]] = {}
    findings = {entry.paper.id: entry.id for entry in evidence.everything(state)}
    for paper in papers:
        notes.setdefault(credit(paper), []).append(f"[@{findings.get(paper.id) or evidence.key(paper)}]")
    told = [
        wording.sentence(note) if len(cited) == len(papers) else f"{note.removesuffix('.')} {''.join(cited)}."
        for note, cited in notes.items()
        if note
    ]
    return ["Notes on the sources:", *told] if told else []


def _reading(state: ResearchState) -> list[str]:
    if state.engine is None:
        return []
    roles: dict[str, list[str]] = {}
    for role, model in state.engine.models.items():
        roles.setdefault(model, []).append(role)
    models = "; ".join(f"{', '.join(jobs)}: {model}" for model, jobs in roles.items())
    engine = "Claude" if state.engine.name == "claude" else "the local engine"
    limit = any(inquiry.papers_with("unread") for inquiry in state.inquiries) and state.config.get(
        "max_papers"
    )
    written = state.draft and any(section.basis for section in state.draft.sections)
    return [
        f"Records were screened and read by {engine}{f' ({models})' if models else ''}"
        + (f", {count(limit, 'paper')} at a time for each hypothesis, best match first." if limit else "."),
        "A finding was kept only if code found its quote, character for character, in the stored source, "
        "and a number only if the source prints it.",
        "Claude drafted the prose outside this section, and code checked each sentence against the findings "
        "and verdicts."
        if written
        else "Code assembled the text of this report from the findings and verdicts.",
    ]


def _deciding(state: ResearchState) -> list[str]:
    bases = {inquiry.verdict.basis for inquiry in state.inquiries if inquiry.verdict}
    if not bases - {"no evidence"}:
        return []
    return [
        "A fixed rule, not a model, decided each verdict.",
        "Like effects were pooled with random effects (restricted maximum likelihood) and a 95% modified "
        "Knapp–Hartung interval, or a normal interval for two studies. Where a common-effect model gave "
        "another verdict, the result is inconclusive." * ("pooled" in bases),
        "A hypothesis is supported when the interval excludes no effect in the predicted direction, and is "
        "otherwise refuted when the interval excludes the smallest effect that matters, δ. A result that is "
        "merely not significant refutes nothing." * bool(bases & {"pooled", "single study"}),
        "Without numbers to pool, each independent study that states a direction has one vote, stronger "
        "designs outrank weaker ones, and certainty is low at best." * ("qualitative" in bases),
        "Certainty is provisional: it draws on design, precision, consistency, directness and small-study "
        "effects, and is not a GRADE rating.",
    ]
