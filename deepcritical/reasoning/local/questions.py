"""Tell a claim from an open request, and turn a yes/no question into a statement."""

import re

from rapidfuzz import fuzz, process

from deepcritical.models import ParsedQuery
from deepcritical.reasoning.local.framing import frame
from deepcritical.reasoning.local.lexicon import SENSES, is_plural, main_verb, third_person

_PREAMBLE = re.compile(
    r"^(?:please |(?:can|could) you )*(?:is it (?:true|the case) that |is there (?:\w+ )?evidence that "
    r"|(?:tell me|find out|test|check|assess|determine|investigate|i want to know) (?:whether|if) )?",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    r"^(?:(?:research|explore|investigate|review|summari[sz]e|survey|describe|explain|study|find|analy[sz]e"
    r"|tell me about|look into)(?: (?:on|into|about))?|what(?: is|'s| do we) known? about"
    r"|(?:what|which|who|why|how|when|where)(?: (?:is|are|does|do|did|can))?)\s+"
    r"(?:the )?(?:(?:role|evidence|literature|mechanisms?|function) (?:of|for|on) )?",
    re.IGNORECASE,
)
_AUXILIARY = re.compile(
    r"(?P<verb>does|do|did|can|could|will|would|should|may|might|is|are|was|were|has|have)(?P<no>n['’]t)? "
    r"(?P<rest>.+)",
    re.IGNORECASE,
)
# Where the subject of "is" ends. The surer signs come first: "people treated with X" is all subject.
_PREDICATES = [
    re.compile(rf" (?=(?:not |\w+ly )?(?:{signs}))", re.IGNORECASE)
    for signs in (
        r"(?:associated|linked|related|correlated|(?:in)?effective|efficacious|beneficial|harmful|protective"
        r"|useful|safer?|better|worse|superior|inferior|necessary|essential|responsible|good|bad|higher"
        r"|lower|greater|longer|shorter|more|less|as|at (?:an? )?\w+ risk)\b"
        r"|(?<!of )(?<!in )(?<!with )an? ",
        r"\w+ed (?:by|in|for|to|with)\b",
    )
]
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), statement)
    for pattern, statement in [
        (
            r"is there an? (?:\w+ )?(?:association|link|relationship|correlation) between (.+?) and (.+)",
            r"\1 is associated with \2",
        ),
        (r"what (?:is|are) the (?:effect|impact)s? of (.+?) on (.+)", r"\1 affects \2"),
        (r"how effective (is|are) (.+?) ((?:for|against|in|at) .+)", r"\2 \1 effective \3"),
        (
            r"(?:is|are) (.+?) higher,? (?:or )?lower,?(?: or the same)? "
            r"(?:when comparing|with) (.+?) (?:to|than with|than|versus) (.+)",
            r"\1 is higher with \2 than with \3",
        ),
        (r"which is (better|more effective)(?: for (.+?))?[,:] (.+?) or (.+)", r"\3 is \1 than \4 for \2"),
    ]
]
_FINITE = re.compile(
    r"\S.* (?:is|are|was|were|has|have|had|can|cannot|does|do|did|may|will) \S", re.IGNORECASE
)
_GENE = re.compile(r"\b(?:[A-Z][A-Z0-9]{2,9}|[A-Z][a-z]{1,4}\d{1,3}[a-z]?)\b(?!-\d)|\b\w+(?= gene\b)")


def parse(question: str) -> ParsedQuery:
    """Several questions in one are researched side by side."""
    parts = [part.strip() for part in re.split(r"(?<=\?)\s+|;\s+", question) if re.search(r"\w\W+\w", part)]
    claim = as_claim(parts[0] if len(parts) > 1 else question)
    protocol = frame(claim) if claim else None
    subject = topic(question)
    entities = [protocol.exposure, protocol.outcome, protocol.population] if protocol else []
    return ParsedQuery(
        original_query=question,
        improved_query=claim or subject,
        research_mode="deep" if len(parts) > 1 else "iterative",
        key_entities=[entity for entity in entities if entity] or noun_phrases(subject),
        research_questions=parts if len(parts) > 1 else [],
        claim=claim,
        explore=claim is None or len(parts) > 1,
        genes=list(
            dict.fromkeys(gene for gene in _GENE.findall(question) if gene.lower() not in ("the", "a"))
        ),
    )


def topic(request: str) -> str:
    """What an open request is about."""
    return _REQUEST.sub("", _PREAMBLE.sub("", request)).rstrip("?.! ") or request


def noun_phrases(text: str) -> list[str]:
    """The runs of words between prepositions, conjunctions and verbs of effect."""
    if verb := main_verb(text):
        text = f"{text[: verb.start]},{text[verb.end :]}"
    joints = (
        r"[,;:?]|\b(?:in|of|on|for|and|or|with|to|by|at|from|among|between|during|after|the|an?|is|are)\b"
    )
    phrases = [phrase.strip(" .") for phrase in re.split(rf"(?<!-)(?:{joints})(?!-)", text)]
    return [phrase for phrase in phrases if phrase and phrase.removesuffix("s") not in SENSES]


def as_claim(question: str) -> str | None:
    """The statement that a yes/no question asks about, a claim as it is, or None for an open request."""
    text = _PREAMBLE.sub("", question.strip()).rstrip("?.! ")
    setting = re.fullmatch(r"((?:in|among|for|after) [^,]+), (.+)", text, re.IGNORECASE)
    if setting and _AUXILIARY.fullmatch(setting[2]):
        text = f"{setting[2]} {setting[1][0].lower()}{setting[1][1:]}"
    for pattern, statement in _REWRITES:
        if match := pattern.fullmatch(text):
            return capitalised(match.expand(statement).removesuffix(" for "))
    if match := _AUXILIARY.fullmatch(text):
        return capitalised(_uninvert(match["verb"].lower(), match["rest"]))
    if _REQUEST.match(text) or not (
        _FINITE.match(text) or frame(text).outcome or _reads_as_sentence(question)
    ):
        return None
    return capitalised(text)


def _reads_as_sentence(text: str) -> bool:
    """A claim whose verb we do not know still ends with a full stop, which a topic seldom does."""
    return text.rstrip().endswith(".") and len(text.split()) >= 4


def _uninvert(auxiliary: str, rest: str) -> str:
    """Put the subject back in front: "does X reduce Y" becomes "X reduces Y"."""
    if auxiliary in ("is", "are", "was", "were"):
        if rest.lower().startswith("there "):
            return f"there {auxiliary} {rest[6:]}"
        split = next(filter(None, (predicate.search(rest) for predicate in _PREDICATES)), None)
        cut = split.start() if split else rest.rfind(" ")
        return f"{rest[:cut]} {auxiliary}{rest[cut:]}" if cut > 0 else rest

    rest = _respell_verb(rest)
    place = _verb_place(rest, participle=auxiliary in ("has", "have"))
    if place is None:
        return rest
    subject, verb, tail = rest[: place[0]].rstrip(), rest[place[0] : place[1]], rest[place[1] :]
    subject = re.sub(r" (?:really|actually|truly)$", "", subject)
    if subject.endswith(" not"):
        return f"{subject.removesuffix(' not')} {auxiliary} not {verb}{tail}"
    if verb == "be" or auxiliary in ("has", "have", "should"):
        return f"{subject} {auxiliary} {verb}{tail}"
    plural = auxiliary == "do" or (auxiliary != "does" and is_plural(subject.split()[-1]))
    return f"{subject} {verb.lower() if plural else third_person(verb.lower())}{tail}"


def _verb_place(clause: str, *, participle: bool) -> tuple[int, int] | None:
    verb = main_verb(clause, bare=not participle)
    common = re.search(r"(?<= )(?:be|have|make|help(?= ))\b", clause)
    if common and (verb is None or common.start() < verb.start):
        return common.span()
    if verb:
        return verb.start, verb.end
    guess = re.search(r"(?<= )[a-z]{3,}(?:ate|i[sz]e|ify)\b(?= )", clause)
    return guess.span() if guess else None


def _respell_verb(clause: str) -> str:
    if main_verb(clause):
        return clause
    for word in re.findall(r"(?<= )[a-z]{5,}(?= )", clause):
        if near := process.extractOne(word, list(SENSES), scorer=fuzz.ratio, score_cutoff=82):
            return clause.replace(f" {word} ", f" {near[0]} ", 1)
    return clause


def capitalised(text: str) -> str:
    """Capitalise the first word, unless its case means something, as in "mTOR" or "p53"."""
    first = text.split(" ", 1)[0]
    return text[0].upper() + text[1:] if first.replace("-", "").isalpha() and first.islower() else text
