"""Draw hypotheses from what the background papers claim, preferring those that other papers can test."""

import re
from collections.abc import Iterator

from deepcritical import nlp
from deepcritical.models import HypothesisBrief, Paper, Proposal, Protocol
from deepcritical.reasoning.local.framing import frame
from deepcritical.reasoning.local.lexicon import PAST, main_verb
from deepcritical.reasoning.local.questions import capitalised
from deepcritical.settings import Settings

MOST_WORDS = 7
"""In an exposure or an outcome. A longer one is too particular for another paper to have tested."""
SAME_IDEA = 0.85
"""The cosine above which two statements are one hypothesis."""

_CLAIMED = re.compile(
    r"\b(?:show|demonstrate|suggest|indicate|reveal|conclude|report|f[io]u?nd|propose|evidence|establish)\w*"
    r"(?: here)? that ",
    re.IGNORECASE,
)
_ASIDE = re.compile(r" ?[(\[][^()\[\]]*[)\]]")
_TAIL = re.compile(
    r"[,;:]| (?:and that|and (?:is|are|may|can|thus|thereby)|but|which|that|while|whereas|because|through"
    r"|via|by \w+ing|by an?|in an? [\w-]+ (?:manner|fashion)|in part|when|whose"
    r"|as well as|independent(?:ly)? of)\b"
)
_HEDGE = re.compile(r" (?:significantly|markedly|dramatically|substantially|strongly|also|indeed)\b")
_NEEDS_CONTEXT = re.compile(
    r"\b(?:this|these|those|such|it|its|they|their|our|we|both|other|same|latter|there|how|what|whether|here)\b|[?%=]",
    re.IGNORECASE,
)


def appraise(statement: str) -> Proposal:
    """A statement with its protocol, a score for how fully it says what to test, and what would settle it."""
    protocol = frame(statement)
    named = (bool(protocol.exposure), bool(protocol.outcome), protocol.direction != "any")
    detailed = (bool(protocol.population), bool(protocol.comparator or protocol.time_point))
    return Proposal(
        statement=statement,
        rationale="Tested as it was asked.",
        protocol=protocol,
        testability=round(0.2 + 0.2 * sum(named) + 0.1 * sum(detailed), 2),
        data_requirements=[_data_needed(protocol)],
        expected_outcomes=_expected(protocol),
    )


def propose(brief: HypothesisBrief, settings: Settings) -> list[Proposal]:
    """A question that is itself a claim stands for itself. Otherwise the literature suggests the claims."""
    if brief.query.claim:
        return [] if brief.query.claim in brief.existing else [appraise(brief.query.claim)]
    candidates = list(
        {
            statement: (statement, paper)
            for paper in reversed(brief.background)
            for statement in _claims(paper)
        }.values()
    )
    if not candidates:
        return []
    subject = " ".join([brief.query.improved_query, brief.gene.protein if brief.gene else ""]).strip()
    vectors = nlp.embedder(settings).embed(
        [subject, *brief.existing, *(statement for statement, _ in candidates)]
    )
    taken, vectors, topic = (
        list(vectors[1 : 1 + len(brief.existing)]),
        vectors[1 + len(brief.existing) :],
        vectors[0],
    )
    passages = {
        paper.id: [set(nlp.stems(paper.text[a:b])) for a, b in nlp.sentences(paper.text)]
        for paper in brief.background
    }
    scored = [
        _scored(statement, paper, float(vector @ topic), brief, passages)
        for (statement, paper), vector in zip(candidates, vectors, strict=True)
    ]
    chosen: list[Proposal] = []
    for proposal, vector in sorted(zip(scored, vectors, strict=True), key=lambda pair: -pair[0].score):
        fresh = all(vector @ other < SAME_IDEA for other in taken)
        if fresh and not any(_overlap(proposal, other) for other in chosen) and len(chosen) < brief.count:
            chosen.append(proposal)
            taken.append(vector)
    return chosen


def _claims(paper: Paper) -> Iterator[str]:
    """The paper's claims that stand on their own: in its title, or after "we show that" and the like."""
    for row in paper.rows:
        exposure, outcome, population = (
            _ASIDE.sub("", part) for part in (row.intervention, row.outcome, row.population)
        )
        yield capitalised(f"{exposure} affects {outcome}" + (f" in {population}" if population else ""))
    if paper.rows:
        return
    sentences = [paper.abstract[start:end] for start, end in nlp.sentences(paper.abstract)]
    concluded = [
        re.sub(r"(?i)^conclusions?\W+", "", s) for s in sentences if s.lower().startswith("conclusion")
    ]
    reported = [_CLAIMED.split(sentence)[-1] for sentence in sentences if _CLAIMED.search(sentence)]
    for clause in [paper.title, *concluded, *reported]:
        statement = _HEDGE.sub("", _TAIL.split(_ASIDE.sub("", clause))[0]).strip(" .")
        if _stands_alone(statement):
            yield capitalised(statement)


def _stands_alone(statement: str) -> bool:
    protocol, verb = frame(statement), main_verb(statement)
    parts = (protocol.exposure, protocol.outcome)
    if _NEEDS_CONTEXT.search(statement) or not all(0 < len(part.split()) <= MOST_WORDS for part in parts):
        return False
    # "Internet-delivered therapy for reduced mood" is a title, not a claim.
    only_a_participle = verb and statement[verb.start : verb.end].lower() in PAST and " is " not in statement
    second_clause = any(
        main_verb(f"it {part}") or re.search(r"\b(?:is|are|was|were|be)\b", part) for part in parts[1:]
    )
    return not only_a_participle and not second_clause and len(statement.split()) <= 2 * MOST_WORDS + 2


def _scored(
    statement: str,
    paper: Paper,
    similarity: float,
    brief: HypothesisBrief,
    passages: dict[str, list[set[str]]],
) -> Proposal:
    proposal = appraise(statement)
    parts = [set(nlp.stems(part)) for part in (proposal.protocol.exposure, proposal.protocol.outcome)]
    others = sum(
        any(all(3 * len(part & words) >= 2 * len(part) for part in parts) for words in sentences)
        for paper_id, sentences in passages.items()
        if paper_id != paper.id
    )
    entities = [set(nlp.stems(entity)) for entity in brief.query.key_entities]
    coverage = sum(bool(entity & set(nlp.stems(statement))) for entity in entities) / max(len(entities), 1)
    proposal.relevance = round(min(1.0, max(0.0, (similarity + coverage) / 2)), 2)
    proposal.testability = round((proposal.testability + min(others, 4) / 4) / 2, 2)
    if paper.rows:
        proposal.rationale = "The library tabulates studies of this comparison."
        return proposal
    proposal.suggested_by = [paper.id]
    also = f"Other background papers that name both its parts in one sentence: {others}."
    proposal.rationale = f"Claimed in “{paper.title.rstrip('.') or paper.label}”. {also}"
    return proposal


def _overlap(one: Proposal, other: Proposal) -> bool:
    same_paper = bool(set(one.suggested_by) & set(other.suggested_by))
    return same_paper or nlp.stems(one.protocol.exposure) == nlp.stems(other.protocol.exposure)


def _data_needed(protocol: Protocol) -> str:
    if not (protocol.exposure and protocol.outcome):
        return "Studies that test the statement directly."
    kind = "Randomised trials" if protocol.species == "human" else "Controlled experiments"
    kind = "Cohort or case-control studies" if protocol.claim == "associational" else kind
    against = f" against {protocol.comparator}" if protocol.comparator else ""
    return f"{kind} of {_in_prose(protocol.exposure)}{against} that measure {_in_prose(protocol.outcome)}."


def _expected(protocol: Protocol) -> list[str]:
    if not (protocol.exposure and protocol.outcome):
        return ["If true, independent studies report the same."]
    change = {"increase": "an increase", "decrease": "a decrease", "any": "a change"}[protocol.direction]
    effect = f"{change} in {_in_prose(protocol.outcome)} with {_in_prose(protocol.exposure)}"
    nothing = "no change large enough to matter" + (
        "" if protocol.direction == "any" else ", or the opposite"
    )
    if_true, if_false = (nothing, effect) if protocol.negated else (effect, nothing)
    return [f"If true: {if_true}.", f"If false: {if_false}."]


def _in_prose(phrase: str) -> str:
    """Undo the capital that began the statement, but not that of a name such as "BCG"."""
    return phrase[0].lower() + phrase[1:] if re.match(r"[A-Z][a-z]{3,}\b", phrase) else phrase
