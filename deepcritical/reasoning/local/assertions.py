"""Find the claims in a paper that would make sense to someone who has not read it."""

import re
from collections.abc import Iterator

from deepcritical import nlp
from deepcritical.models import Paper
from deepcritical.nlp.short_forms import abbreviations
from deepcritical.reasoning.local.framing import frame
from deepcritical.reasoning.local.lexicon import PAST, SENSES, is_plural, main_verb, third_person
from deepcritical.reasoning.local.questions import capitalised

MOST_WORDS = 8
"""In an exposure or an outcome. A longer one is too particular for another paper to have tested."""

_PRESENT = "|".join(sorted(third_person(verb) for verb in SENSES))
_CLAIMED = re.compile(
    r"(?:, )?\b(?:show|demonstrat|suggest|indicat|reveal|conclud|report|f[io]u?nd|propos|evidence|establish"
    r"|hypothesi)\w*(?: here)? that ",
    re.IGNORECASE,
)
_OPENING = re.compile(
    r"^(?:[A-Za-z /]{4,25}: |[A-Z]{5,} |(?:Aim|Background|Conclusion|Objective|Result)s? (?=[A-Z])"
    r"|(?:\w+ly|Thus|However|Moreover|Furthermore|In \w+), )+"
)
_ASIDE = re.compile(r" ?[(\[][^()\[\]]*[)\]]")
_TAIL = re.compile(
    rf"[,;:]| (?:and (?:that|is|are|may|can|thus|thereby|{_PRESENT})|but|which|that|while|whereas|because"
    r"|through|via|by \w+ing|by an?|in an? [\w-]+ (?:manner|fashion)|in part|when|whose|as well as"
    r"|independent(?:ly)? of)\b"
)
_EMPHASIS = re.compile(
    r"\b(?:significantly|markedly|dramatically|substantially|strongly|also|indeed|[Ee]ven) "
)
_MODAL = re.compile(rf"(\S+) (?:may|might|could|can) ({'|'.join(SENSES)})\b")
_UNTESTABLE = re.compile(
    r"\b(?:this|these|those|such|it|its|they|their|our|we|both|other|same|latter|there|how|what|whether|here"
    r"|was|were|been|role|roles|many|several|various|some|little|unclear|unknown|study|studies|results|data"
    r"|findings|investigation|shows?|groups?|participants"
    r"|the (?:intervention|programme|program|treatment))\b|[?%=]",
    re.IGNORECASE,
)


def assertions(paper: Paper) -> Iterator[str]:
    """General statements of an effect, from the title, the abstract or the paper's rows of data."""
    for row in paper.rows:
        exposure, outcome, among = (
            _ASIDE.sub("", p) for p in (row.intervention, row.outcome, row.population)
        )
        yield capitalised(f"{exposure} affects {outcome}" + (f" in {among}" if among else ""))
    if paper.rows:
        return
    sentences = [paper.abstract[start:end] for start, end in nlp.sentences(paper.abstract)]
    short_forms = abbreviations(paper.abstract)
    for sentence in [_sentence_case(paper.title, paper.abstract), *sentences]:
        for clause in _CLAIMED.split(_OPENING.sub("", _ASIDE.sub("", sentence))):
            statement = _MODAL.sub(_unhedged, _EMPHASIS.sub("", _TAIL.split(clause)[0])).strip(" .")
            if _stands_alone(statement):
                yield capitalised(_spelt_out(_one_outcome(statement), short_forms))


def _stands_alone(statement: str) -> bool:
    if _UNTESTABLE.search(statement) or len(statement.split()) > 2 * MOST_WORDS + 2:
        return False
    protocol, verb = frame(statement), main_verb(statement)
    if not all(0 < len(part.split()) <= MOST_WORDS for part in (protocol.exposure, protocol.outcome)):
        return False
    linked = re.search(
        r"\b(?:is|are|has|have)\b", f"{protocol.exposure} {protocol.outcome} {protocol.population}"
    )
    if (
        linked
        or re.search(r" to \w+$", protocol.outcome)
        or re.match(r"(?i)(?:to|in|by|with|for|although|while|when|as|if)\b", statement)
    ):
        return False
    if verb is None or re.search(r"\b(?:is|are)\b", statement):
        return True
    # A past tense reports one experiment, and in "therapy for reduced mood" it is no verb at all.
    form = statement[verb.start : verb.end].lower()
    return form not in PAST and (form != verb.base or is_plural(statement[: verb.start].split()[-1]))


def _one_outcome(statement: str) -> str:
    """A hypothesis has one outcome. In "hepatic and renal function" there is no place to cut."""
    outcome = frame(statement).outcome
    first = outcome.split(" and ")[0]
    return statement if re.search(r"(?:al|ic|ary|ive|ous|ed)$", first) else statement.replace(outcome, first)


def _unhedged(match: re.Match[str]) -> str:
    return f"{match[1]} {match[2] if is_plural(match[1]) else third_person(match[2])}"


def _sentence_case(title: str, abstract: str) -> str:
    """Undo a title's capitals, except on words that the abstract capitalises within a sentence too."""
    names = set(re.findall(r"(?<=[a-z,] )[A-Z][a-z]+\b", abstract))
    return re.sub(
        r"(?<!^)\b[A-Z][a-z]+\b", lambda word: word[0] if word[0] in names else word[0].lower(), title
    )


def _spelt_out(statement: str, short_forms: dict[str, str]) -> str:
    """An abbreviation that a paper coins means nothing to the next one. Gene symbols stay."""
    return re.sub(r"\b[A-Z]{2,5}\b(?!-)", lambda word: short_forms.get(word[0], word[0]), statement)
