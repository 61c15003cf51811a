"""Whether a sentence speaks against a verdict. It goes by wording, so it catches plain statements."""

import re
from typing import Literal

from deepcritical import nlp
from deepcritical.models import Inquiry, Protocol
from deepcritical.report.evidence import Entry

Assertion = Literal["holds", "absent", "reversed"]


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})\b", re.I)


_RULINGS = {
    "supported": _words("support(?:s|ed)?|confirm(?:s|ed)?|prove[sdn]|upheld|borne out|is (?:true|correct)"),
    "refuted": _words("refute[sd]?|disprove[sdn]?|reject(?:s|ed)?|falsifie[sd]|is (?:false|wrong)"),
    "inconclusive": _words("inconclusive|undecided"),
}
_SUBJECT = _words(r"H\d+|hypothes[ie]s|claim|verdict|evidence|data|results|findings|analysis|trials|studies")
_OVERALL = _words(
    r"overall|together|therefore|in sum|pooled|verdict|the evidence|(?:H\d+|hypothesis) (?:is|was)"
)
_SUPPOSING = _words("would|could|might|may|if|whether|unless|until|should|needed|needs?|future|further")
_MENTIONING = _words(
    r"hypothes[ie]s|claims?|question|predict\w*|lean\w*|suggest\w*|thought|believed|proposed"
)
_NEGATION = re.compile(
    r"(?:\b(?:not|no|neither|nor|never|cannot|without|insufficient|fail\w*|too \w+)|n['’]t)\b", re.I
)
_DIRECTIONS = {
    "decrease": _words(
        r"reduc\w+|lower\w*|decreas\w+|prevent\w*|protect\w*|fewer|cuts?|inhibit\w*|suppress\w*"
    ),
    "increase": _words(r"increas\w+|rais\w+|higher|elevat\w+|caus(?:es?|ed)|promot\w+|induc\w+"),
}
_NO_EFFECT = _words(
    "no (?:effect|benefit|impact|association|difference)|ineffective|unrelated|(?:not|n['’]t) affect"
)
_ESTIMATE = _words("CI|interval|estimate|model|significant(?:ly)?")
_CERTAINTY = re.compile(
    r"\b(very low|low|moderate|high)[ -]certainty|\bcertainty\b[^,;]{0,40}?\b(?:is|was|rated|as)"
    r"(?: \w+ly)? (very low|low|moderate|high)\b",
    re.I,
)
_CLAUSE = re.compile(r"[;:]|\b(?:but|whereas|while|although|though|because|yet)\b|,? and (?=H\d)")


def conflict(sentence: str, inquiries: list[Inquiry], cited: list[Entry]) -> str:
    """What the sentence gets wrong, or an empty string."""
    for clause in _CLAUSE.split(sentence):
        if _SUPPOSING.search(clause):
            continue
        named = [inquiry for inquiry in inquiries if re.search(rf"\b{re.escape(inquiry.id)}\b", clause)]
        meant = named or [inquiry for inquiry in inquiries if _speaks_of(clause, inquiry)] or inquiries
        faults = [_fault(clause, inquiry, cited) for inquiry in meant]
        # Where it is unclear which hypothesis is meant, agreeing with one is enough.
        if faults and all(faults):
            return faults[0]
    return ""


def _fault(clause: str, inquiry: Inquiry, cited: list[Entry]) -> str:
    verdict = inquiry.verdict
    outcome = verdict.verdict if verdict else "inconclusive"
    if (
        verdict
        and (rated := _CERTAINTY.search(clause))
        and (rated[1] or rated[2]).lower() != verdict.certainty
    ):
        return f"The certainty of {inquiry.id} is {verdict.certainty}."
    # One study may be said to disagree with the verdict, if the sentence cites a study that does.
    stances = set() if _OVERALL.search(clause) else {entry.row.stance for entry in cited}
    allowed = {outcome} | {
        {"supports": "supported", "contradicts": "refuted", "neutral": "inconclusive"}[stance]
        for stance in stances
    }
    if _rules_wrongly(clause, allowed) or _asserts_wrongly(clause, inquiry, allowed):
        return f"The computed verdict on {inquiry.id} is {outcome}, and this says otherwise."
    return ""


def _rules_wrongly(clause: str, allowed: set[str]) -> bool:
    """As in "the evidence supports H1"."""
    if not _SUBJECT.search(clause):
        return False
    for outcome, pattern in _RULINGS.items():
        for match in pattern.finditer(clause):
            denied = _NEGATION.search(clause[: match.start()])
            if denied and "caus" not in clause[match.end() :] and allowed == {outcome}:
                return True
            if not denied and outcome not in allowed:
                return True
    return False


def _asserts_wrongly(clause: str, inquiry: Inquiry, allowed: set[str]) -> bool:
    """As in "the drug reduces deaths"."""
    protocol, verdict = inquiry.hypothesis.protocol, inquiry.verdict
    if _MENTIONING.search(clause) or not _speaks_of(clause, inquiry):
        return False
    said = _assertion(clause, protocol)
    if said is None:
        return False
    implied = "supported" if (said == "holds") != protocol.negated else "refuted"
    if _ESTIMATE.search(clause) or len(allowed) > 1:
        # An estimate has a direction even where the verdict has none, and so has one study.
        return not allowed & {implied, "inconclusive"}
    overstated = said == "reversed" and not protocol.negated and not (verdict and verdict.opposite)
    return implied not in allowed or overstated


def _assertion(clause: str, protocol: Protocol) -> Assertion | None:
    for part in filter(None, (protocol.exposure, protocol.outcome)):
        clause = re.sub(re.escape(part), " ", clause, flags=re.I)
    if _NO_EFFECT.search(clause):
        return "absent"
    found = {name: match for name, pattern in _DIRECTIONS.items() if (match := pattern.search(clause))}
    if len(found) != 1 or protocol.direction == "any":
        return None
    [(direction, match)] = found.items()
    if _NEGATION.search(clause[: match.start()]):
        return "absent" if direction == protocol.direction and "caus" not in match.group() else None
    return "holds" if direction == protocol.direction else "reversed"


def _speaks_of(clause: str, inquiry: Inquiry) -> bool:
    protocol, said = inquiry.hypothesis.protocol, set(nlp.stems(clause))
    parts = [set(nlp.stems(part)) for part in (protocol.exposure, protocol.outcome)]
    return all(part and 2 * len(part & said) >= len(part) for part in parts)
