"""Direction-neutral queries, from the narrowest to the broadest."""

import re

from deepcritical import nlp
from deepcritical.models import Hypothesis, SearchBrief, SearchQuery
from deepcritical.reasoning.local.lexicon import SENSES, SYNONYMS
from deepcritical.reasoning.local.questions import noun_phrases

_VAGUE = frozenset(
    nlp.stems(
        "based level rate risk use patients people treatment therapy effect number higher lower more less "
        + " ".join(SENSES)
    )
)


def next_query(brief: SearchBrief) -> SearchQuery | None:
    """The narrowest query that has not been tried, or None when all have."""
    hypothesis = brief.hypothesis
    tried = [query.concepts for query in brief.earlier]
    for concepts in _ladder(hypothesis):
        if concepts not in tried:
            return SearchQuery(text=hypothesis.topic, concepts=concepts, limit=brief.limit)
    return None


def _ladder(hypothesis: Hypothesis) -> list[list[list[str]]]:
    protocol = hypothesis.protocol
    parts = [protocol.exposure, protocol.outcome]
    if not all(parts):
        parts = noun_phrases(hypothesis.statement)[:3]
    words = [found for part in parts if (found := _keywords(part))]
    return [
        # Every telling word, the population included.
        [_with_synonyms(word) for part in [*words, _keywords(protocol.population)] for word in part[:3]],
        # Any word of the exposure with any word of the outcome.
        [[name for word in part for name in _with_synonyms(word)] for part in words],
        # The exposure alone. Ranking then finds the outcome, under whatever name.
        [_with_synonyms(word) for part in words[:1] for word in part[:3]],
    ]


def _keywords(phrase: str) -> list[str]:
    words = [
        word
        for word in re.findall(r"[^\W_][\w-]*(?: [A-Z]\d*\b)?", phrase.replace("-based", ""))
        if nlp.stems(word)
    ]
    return [word for word in words if nlp.stems(word)[0] not in _VAGUE] or words


def _with_synonyms(word: str) -> list[str]:
    group = next((group for group in SYNONYMS if nlp.stems(word) in map(nlp.stems, group)), ())
    return [word, *(name for name in group[:3] if nlp.stems(name) != nlp.stems(word))]
