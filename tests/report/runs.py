"""Finished runs to report on. Every paper, drug and number here is fictional."""

from datetime import UTC, date, datetime

from deepcritical import stats
from deepcritical.models import (
    Engine,
    Evidence,
    ExecutionStatus,
    Finding,
    Hit,
    Hypothesis,
    Inquiry,
    Integrity,
    Number,
    Paper,
    Protocol,
    ResearchState,
    SearchRecord,
    digest,
)

WHEN = datetime(2031, 3, 4, 9, 30, tzinfo=UTC)
HOSTILE = (
    "=1+1 <script>alert(1)</script> $x^2$ `code` **bold** [a](http://x.invalid) ![i](http://x.invalid/i.png) "
    "\"q\" 'r' \\(y\\) | #eval(\"1\") {{ 7*7 }} &amp; @@0@@ ''' ```"
)
TRIALS = [
    ("Abara", 12, 200, 30, 200),
    ("Böhm", 20, 310, 41, 305),
    ("Castell", 9, 150, 17, 148),
    ("Dahl", 40, 900, 95, 890),
    ("Dufresne", 33, 520, 61, 515),
]
COUNTS = ("events_treatment", "total_treatment", "events_control", "total_control")


def paper(author, abstract, year=2030, **fields):
    defaults = {
        "id": author.lower(),
        "source": "pubmed",
        "title": f"A fictional study of zorbex by {author}",
        "authors": [f"{author}, Ann B", "Lund, CD"],
        "journal": "Journal of Invented Results",
        "volume": "7",
        "issue": "2",
        "pages": "101-109",
        "doi": f"10.5555/{digest(author)[:6]}",
        "integrity": Integrity(status="clear", checked_on=date(2031, 3, 4), checked_with=["crossref"]),
    }
    return Paper(year=year, abstract=abstract, **(defaults | fields))


def inquiry(id="H1", statement="Zorbex prevents glimmer fever", origin="question", **protocol):
    parts = {"exposure": "zorbex", "outcome": "glimmer fever", "direction": "decrease", "species": "human"}
    frozen = Protocol(frozen_on=WHEN.date(), **(parts | protocol))
    search = SearchRecord(source="pubmed", query='zorbex[tiab] AND "glimmer fever"[tiab]', searched_at=WHEN)
    return Inquiry(
        hypothesis=Hypothesis(id=id, statement=statement, origin=origin, protocol=frozen), searches=[search]
    )


def hit(state, inquiry, source, status):
    state.papers[source.id] = source
    passage = Evidence(
        citation=source.citation, content="", relevance_score=0.9, metadata={"paper_id": source.id}
    )
    inquiry.hits[source.id] = Hit(evidence=passage, status=status)
    inquiry.searches[0].retrieved += 1


def find(state, inquiry, source, numbers=(), **appraisal):
    """The paper's whole abstract becomes the quote."""
    hit(state, inquiry, source, "finding")
    numbers = dict(numbers)
    start = source.text.index(source.abstract)
    spans = {name: source.text.index(str(value), start) for name, value in numbers.items()}
    defaults = {"stance": "supports", "direction": "decrease", "design": "randomised", "species": "human"}
    finding = Finding(
        id=f"F{digest(inquiry.id, source.id)[:8]}",
        hypothesis_id=inquiry.id,
        paper_id=source.id,
        quote=source.abstract,
        span=source.span(start, len(source.text), "Results"),
        numbers={
            name: Number(value=value, span=source.span(spans[name], spans[name] + len(str(value))))
            for name, value in numbers.items()
        },
        **(defaults | appraisal),
    )
    inquiry.findings.append(finding)
    return finding


def decide(state):
    for each in state.inquiries:
        each.verdict = stats.decide(state.study_table(each), each.hypothesis.protocol, state.edits_of(each))
    return state


def begin(*inquiries, question="Does zorbex prevent glimmer fever?"):
    engine = Engine(name="local", models={"reader": "a-small-model"})
    return ResearchState(
        question=question, status=ExecutionStatus.COMPLETE, engine=engine, inquiries=inquiries
    )


def pooled():
    state = begin(first := inquiry(comparator="placebo"))
    for year, (author, *counts) in enumerate(TRIALS, 2026):
        quote = "Glimmer fever struck {} of {} people given zorbex and {} of {} given placebo.".format(
            *counts
        )
        find(state, first, paper(author, quote, year), zip(COUNTS, counts, strict=True))
    hit(state, first, paper("Offtopic", "Moss grows on walls."), "off topic")
    return decide(state)


def qualitative():
    second = inquiry(
        "H2", "Zorbex raises β-glimmerin", "exploratory", outcome="β-glimmerin", direction="increase"
    )
    state = begin(first := inquiry(), second)
    for author in ("Eze", "Faro", "Grün"):
        find(state, first, paper(author, f"Zorbex lowered the rate of glimmer fever in the {author} valley."))
    rose = {"stance": "contradicts", "direction": "increase"}
    find(
        state,
        first,
        paper("Holt", "Glimmer fever was more common among users of zorbex."),
        design="case-series",
        **rose,
    )
    find(
        state,
        first,
        paper("Ito", "Zorbex kept mice free of glimmer fever."),
        design="laboratory",
        species="animal",
    )
    withdrawn = Integrity(status="retracted", checked_on=WHEN.date(), checked_with=["crossref"])
    find(state, first, paper("Jove", "Zorbex abolished glimmer fever altogether.", integrity=withdrawn))
    odd = paper(
        "Kerr", "Fever fell with zorbex in each of the three arms.", integrity=Integrity(), preprint=True
    )
    find(state, first, odd, left_out="The arms could not be told apart.")
    hit(state, first, paper("Unread", "Zorbex was given."), "unread")
    first.gaps = ["No study followed people for more than a year."]
    first.searches.append(
        SearchRecord(source="arxiv", query="all:zorbex", status="failed", error="HTTP 503", searched_at=WHEN)
    )

    second.hypothesis.suggested_by = ["eze"]
    second.hypothesis.rationale = "One trial mentions the protein in passing."
    find(state, second, paper("Lamb", "Zorbex raised β-glimmerin in the blood."), direction="increase")
    find(state, second, paper("Mbeki", "β-glimmerin fell on zorbex."), stance="contradicts")
    return decide(state)


def empty():
    state = begin(first := inquiry())
    hit(state, first, paper("Offtopic", "Moss grows on walls."), "off topic")
    near = paper("Near", "Moss was given zorbex.")
    find(state, first, near, stance="neutral", direction="unclear", directness="indirect")
    return decide(state)


def partial():
    state = pooled()
    state.inquiries.append(waiting := inquiry("H2", "Zorbex causes hiccups", "user", outcome="hiccups"))
    hit(state, waiting, paper("Queued", "Hiccups were noted."), "queued")
    state.status, state.stop_reason = ExecutionStatus.PARTIAL, "The time limit was reached."
    return state


def hostile():
    state = begin(first := inquiry(statement=HOSTILE, exposure=HOSTILE, outcome=HOSTILE), question=HOSTILE)
    for author in ("=Abara", "<b>Böhm"):
        source = paper(author, f"{HOSTILE} 12 200 30 210", title=HOSTILE, journal=HOSTILE, note=HOSTILE)
        find(state, first, source, zip(COUNTS, (12, 200, 30, 210), strict=True), outcome=HOSTILE)
    first.searches[0].query = HOSTILE
    first.gaps = state.warnings = state.changes = [HOSTILE]
    return decide(state)


def save(state, folder):
    """What the run itself writes before the report is published."""
    (folder / "sources").mkdir(parents=True, exist_ok=True)
    (folder / "state.json").write_text(state.model_dump_json(), encoding="utf-8")
    for source in state.papers.values():
        (folder / "sources" / f"{source.text_hash}.txt").write_bytes(source.text.encode())
    return folder
