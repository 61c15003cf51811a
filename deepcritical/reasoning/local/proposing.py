"""Draw hypotheses from what the background papers claim, preferring those that other papers can test."""

import re
from collections.abc import Iterator

from deepcritical import nlp
from deepcritical.models import (
    FusedDataset,
    GOAnnotation,
    HypothesisBrief,
    Paper,
    ParsedQuery,
    Proposal,
    Protocol,
)
from deepcritical.reasoning.local import extraction
from deepcritical.reasoning.local.assertions import assertions
from deepcritical.reasoning.local.framing import frame
from deepcritical.reasoning.local.lexicon import is_plural
from deepcritical.reasoning.local.questions import capitalised
from deepcritical.settings import Settings

MOST_ANNOTATIONS = 30
SAME_IDEA = 0.85
"""The cosine above which two statements are one hypothesis."""
NEAR_ENOUGH = 0.65
"""The share of the best candidate's relevance that another needs, so that no hypothesis is filler."""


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
    claimed: dict[str, Paper | GOAnnotation] = dict(_annotated(brief.gene))
    claimed |= {statement: paper for paper in reversed(brief.background) for statement in assertions(paper)}
    if not claimed:
        return [] if brief.existing else [_from_the_request(brief.query)]
    embed = nlp.embedder(settings).embed
    entities = brief.query.key_entities or [brief.query.improved_query]
    vectors = embed(list(claimed))
    # A statement must be near the question as a whole, and near the part of it that it is furthest from.
    topic, *parts = embed(
        [f"{brief.query.improved_query} {brief.gene.protein if brief.gene else ''}", *entities]
    )
    nearness = [float(vector @ topic + min(vector @ part for part in parts)) * 0.75 for vector in vectors]
    words = {paper.id: set(nlp.stems(f"{paper.title} {paper.abstract}")) for paper in brief.background}
    candidates = [
        (_scored(statement, source, near, words), vector)
        for (statement, source), near, vector in zip(claimed.items(), nearness, vectors, strict=True)
        if near >= NEAR_ENOUGH * max(nearness)
    ]
    chosen: list[Proposal] = []
    taken = list(embed(brief.existing)) if brief.existing else []
    for proposal, vector in sorted(candidates, key=lambda candidate: -candidate[0].score):
        fresh = all(vector @ other < SAME_IDEA for other in taken)
        if fresh and not any(_overlap(proposal, other) for other in chosen):
            chosen.append(proposal)
            taken.append(vector)
    return chosen[: brief.count]


def _annotated(gene: FusedDataset | None) -> Iterator[tuple[str, GOAnnotation]]:
    """The processes that the gene is annotated to. An annotation file gives ids alone, which say nothing."""
    if gene is None:
        return
    for annotation in gene.annotations[:MOST_ANNOTATIONS]:
        if annotation.aspect == "P" and not annotation.negated and annotation.go_term != annotation.go_id:
            yield f"{gene.symbol} is involved in {annotation.go_term}", annotation


def _from_the_request(query: ParsedQuery) -> Proposal:
    """Where no paper suggests anything, the request still gets an answer of its own."""
    first, *others = query.key_entities or [query.improved_query]
    link = f"{'are' if is_plural(first) else 'is'} associated with {' and '.join(others)}"
    statement = capitalised(f"{first} {link}" if others else f"{first} has an established effect")
    rationale = "No paper in the background reading makes a testable claim, so this restates the request."
    return appraise(statement).model_copy(update={"rationale": rationale})


def _scored(
    statement: str, source: Paper | GOAnnotation, nearness: float, words: dict[str, set[str]]
) -> Proposal:
    """Testability is half how fully the statement is specified, and half how many papers could test it."""
    proposal = appraise(statement)
    parts = [set(nlp.stems(part)) for part in (proposal.protocol.exposure, proposal.protocol.outcome)]
    others = sum(
        all(3 * len(part & found) >= 2 * len(part) for part in parts)
        for paper_id, found in words.items()
        if not (isinstance(source, Paper) and paper_id == source.id)
    )
    proposal.relevance = round(min(1.0, max(0.0, nearness)), 2)
    proposal.testability = round((proposal.testability + min(others, 4) / 4) / 2, 2)
    if isinstance(source, GOAnnotation):
        proposal.rationale = (
            f"The gene is annotated to {source.go_id}, with evidence code {source.evidence_code}."
        )
        return proposal
    paper = source
    if paper.rows:
        proposal.rationale = "The library tabulates studies of this comparison."
        return proposal
    if extraction.describe(paper).species != "human":
        proposal.protocol = proposal.protocol.model_copy(update={"species": "any"})
        proposal.data_requirements = [_data_needed(proposal.protocol)]
    proposal.suggested_by = [paper.id]
    also = {0: "no other paper", 1: "one other paper"}.get(others, f"{others} other papers")
    proposal.rationale = (
        f"The claim is made in “{paper.title.rstrip('.') or paper.label}”, and {also} in the background "
        f"reading {'deal' if others > 1 else 'deals'} with the same subject."
    )
    return proposal


def _overlap(one: Proposal, other: Proposal) -> bool:
    same_paper = bool(set(one.suggested_by) & set(other.suggested_by))
    same_exposure = nlp.stems(one.protocol.exposure) == nlp.stems(other.protocol.exposure)
    same_outcome = bool(set(nlp.stems(one.protocol.outcome)) & set(nlp.stems(other.protocol.outcome)))
    return same_paper or (same_exposure and same_outcome)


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
