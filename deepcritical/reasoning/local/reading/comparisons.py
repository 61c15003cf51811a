"""Read a study that compares groups: is it this exposure and this outcome, and which way did it go?

The hypothesis's own direction is never shown to the models, so a hypothesis and its opposite get one reading.
"""

import re

from deepcritical import nlp
from deepcritical.models import Direction, Paper, Protocol
from deepcritical.reasoning.local.reading import cues
from deepcritical.reasoning.local.reading.arms import leanings
from deepcritical.reasoning.local.reading.calibration import Features, softmax
from deepcritical.reasoning.local.reading.passages import passages
from deepcritical.reasoning.local.reading.selection import Candidate
from deepcritical.reasoning.local.reading.terms import coverage
from deepcritical.reasoning.local.reading.wording import NOT_SIGNIFICANT, glossary, reword

DIRECTIONS: tuple[Direction, ...] = ("increase", "no_difference", "decrease")

_WITHIN_GROUP = re.compile(r"both|all groups|baseline")
_BACKGROUND_THERAPY = re.compile(
    r"\b(?:(?:add-on|added|addition|adjunct(?:ive)?)(?: therapy)? to|(?:inadequately|poorly) controlled \w+"
    r"|on top of|despite|on stable)((?: [\w-]+){1,3})",
    re.IGNORECASE,
)
# Narrower than cues.CONTROL: "standard aspirin" is still a form of aspirin.
_INERT = re.compile(r"\b(?:placebo|control|sham|non)", re.IGNORECASE)
_LONGEST_TERM, _LONGEST_ARM = 12, 4
_OPENING_SENTENCES = 25


def parts(protocol: Protocol) -> str:
    return f"{protocol.outcome} {protocol.exposure} {protocol.comparator}"


def studied(term: str, paper: Paper, besides: str = "") -> float:
    """How much of an exposure, comparator or population the study names as its own, not as background."""
    opening = passages(paper)[:_OPENING_SENTENCES]
    # A background's last sentence usually says what the study set out to do.
    own = [
        each.text
        for each in opening
        if each.section.kind != "background" or each.position > 0.95 or cues.AIM.search(each.text)
    ]
    terms = glossary(paper.text, term)
    return coverage(term, " ".join(reword(sentence, terms) for sentence in [paper.title, *own]), besides)


def given_to_all(exposure: str, paper: Paper) -> bool:
    """Whether the exposure is the background therapy that another was added to, and so was not tested."""
    if re.search(r"\b(?:plus|and|with)\b", exposure):  # A combination is itself an addition.
        return False
    backgrounds = (match[1] for match in _BACKGROUND_THERAPY.finditer(f"{paper.title}. {paper.abstract}"))
    return any(coverage(exposure, background) == 1 for background in backgrounds)


def against_itself(exposure: str, sentence: str) -> bool:
    """Whether it compares two forms of the exposure, which says little about having none."""
    against = cues.AGAINST.search(sentence)
    if not against:
        return False
    first, second = sentence[: against.start()], " ".join(sentence[against.end() :].split()[:_LONGEST_ARM])
    inert = _INERT.search(second) or cues.NEGATION.search(second)
    return not inert and coverage(exposure, first) == coverage(exposure, second) == 1


def reported(outcome: str, result: Candidate, paper: Paper) -> float:
    """How much of the outcome the sentence names. Words found only elsewhere count a little."""
    return (2 * coverage(outcome, result.worded) + coverage(outcome, f"{paper.text} {result.worded}")) / 3


def direction_features(protocol: Protocol, sentence: str, entailer: nlp.Entailer) -> Features:
    outcome, exposure, comparator = (
        " ".join(term.split()[:_LONGEST_TERM])
        for term in (protocol.outcome, protocol.exposure, protocol.comparator or "the control")
    )
    claims = [f"{outcome} was {way} with {exposure} than with {comparator}." for way in ("higher", "lower")]
    inference = entailer.infer([(sentence, claim) for claim in claims])
    (higher, lower), states = inference.logits, inference.states
    clause = cues.clause_about(protocol.outcome, sentence)
    features: Features = {
        "higher_logits": higher,
        "lower_logits": lower,
        "higher": softmax(higher),
        "lower": softmax(lower),
        "state_difference": states[0] - states[1],
        "state_sum": states[0] + states[1],
        "test_failed": NOT_SIGNIFICANT in clause,
        "direction_word": any(cue.search(clause) for cue in (cues.UP, cues.DOWN, cues.BETTER)),
        "within_group": bool(_WITHIN_GROUP.search(clause)),
    }
    for scope, text in (("clause", clause), ("sentence", sentence)):
        features[f"{scope}_null"] = bool(cues.NULL.search(text))
        features[f"{scope}_negated"] = bool(cues.NEGATION.search(text))
        features[f"{scope}_significant"] = bool(cues.SIGNIFICANT.search(cues.NULL.sub("", text)))
    return features | leanings(protocol, sentence)
