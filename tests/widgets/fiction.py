"""A finished run of fictional trials, stored without running anything."""

from deepcritical import stats
from deepcritical.models import (
    Evidence,
    ExecutionStatus,
    Finding,
    Hit,
    Hypothesis,
    Inquiry,
    Number,
    Paper,
    Protocol,
    ResearchState,
)
from deepcritical.run.folder import RunFolder

HOSTILE = '<img src=x onerror="window.hacked=1"><script>window.hacked=1</script>'
COUNTS = ("events_treatment", "total_treatment", "events_control", "total_control")


def trial(number, pooled):
    counts = [11 + number % 7, 200 + number, 41 + number % 11, 201 + 2 * number]
    quote = "Relapse occurred in {} of {} given fablimab and {} of {} given placebo.".format(*counts)
    paper = Paper(
        id=f"trial-{number}",
        title=f"Fictional trial {number} of fablimab 🐉",
        authors=[f"Fable{number}, A."],
        year=2000 + number % 25,
        abstract=f"A fictional trial. {quote} Nobody was harmed.",
        doi=f"10.5555/fable.{number}",
        preprint=number == 1,
    )
    paper.integrity.status = "retracted" if number == 2 else "clear"

    def span(words):
        start = paper.text.index(f" {words} ", paper.text.index(quote) - 1) + 1
        return paper.span(start, start + len(words))

    numbers = {name: Number(value=n, span=span(str(n))) for name, n in zip(COUNTS, counts, strict=True)}
    return paper, Finding(
        id=f"F{number}",
        hypothesis_id="H1",
        paper_id=paper.id,
        quote=quote,
        span=span(quote),
        stance="supports",
        direction="decrease",
        design="randomised",
        species="human",
        numbers=numbers if pooled else {},
    )


def state(trials=5, question="Does fablimab reduce relapse?"):
    """The second trial is a preprint and the third is retracted. One more paper is unread."""
    pairs = [trial(number, pooled=number < 20) for number in range(trials)]
    unread = Paper(id="unread", title="A fictional letter", abstract="Nobody has read this.")
    papers = {paper.id: paper for paper, _ in pairs} | {unread.id: unread}
    protocol = Protocol(exposure="fablimab", outcome="relapse", direction="decrease")
    inquiry = Inquiry(
        hypothesis=Hypothesis(id="H1", statement="Fablimab reduces relapse", protocol=protocol),
        passes=1,
        findings=[finding for _, finding in pairs],
        hits={
            paper.id: Hit(
                evidence=Evidence(citation=paper.citation, content=paper.abstract, relevance_score=0.9),
                status="unread" if paper is unread else "finding",
            )
            for paper in papers.values()
        },
    )
    whole = ResearchState(
        question=question, status=ExecutionStatus.COMPLETE, papers=papers, inquiries=[inquiry]
    )
    inquiry.verdict = stats.decide(whole.study_table(inquiry), protocol)
    return whole


def store(path, whole):
    path.mkdir(parents=True)
    RunFolder(path).save(whole)
    return path
