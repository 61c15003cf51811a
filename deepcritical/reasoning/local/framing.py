"""Find the parts of a statement: who, what, against what, which outcome, which way."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from deepcritical.models import Protocol
from deepcritical.reasoning.local.lexicon import PAST, SENSES, Sense, is_unwanted, main_verb

_MORE = r"higher|greater|larger|longer|faster|more(?: common| frequent| likely)?|increased|elevated|raised"
_LESS = r"lower|smaller|shorter|slower|fewer|less(?: common| frequent| likely)?|reduced|decreased"
_DEGREE = rf"(?P<degree>{_MORE}|{_LESS}|better|improved|worse|poorer|poor)"
_GOOD = r"effective|efficacious|beneficial|useful|good|protective"
_BE = r"(?:is|are|was|were)(?P<no> not)?(?: \w+ly)?"
_AGAINST = r"(?:compared (?:with|to)|in comparison (?:with|to)|relative to|versus|vs\.?|rather than|than)"


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


@dataclass
class _Clause:
    exposure: str
    outcome: str
    sense: Sense
    comparator: str = ""
    negated: bool = False
    associational: bool = False
    treats: bool = False
    """The outcome is what is treated, so is unwanted unless it says otherwise."""


def _degree(word: str | None) -> Sense:
    word = (word or "").lower()
    senses: dict[Sense, str] = {
        "increase": f"{_MORE}|positively",
        "decrease": f"{_LESS}|negatively|inversely",
        "better": f"better|improved|superior|more effective|positive|{_GOOD}",
        "worse": "worse|poorer|poor|inferior|less effective|negative|harmful|bad",
    }
    return next((sense for sense, words in senses.items() if re.fullmatch(words, word)), "any")


def _associated(parts: dict[str, str]) -> _Clause:
    sense = _degree(parts["degree"] or parts["sign"])
    return _Clause(parts["x"], parts["y"], sense, associational=True)


def _passive(parts: dict[str, str]) -> _Clause:
    return _Clause(parts["x"], parts["y"], SENSES[PAST[parts["verb"].lower()]])


_FORMS: list[tuple[re.Pattern[str], Callable[[dict[str, str]], _Clause]]] = [
    (  # Mortality is lower with A than with B
        _pattern(
            rf"(?P<y>.+?) {_BE} {_DEGREE} (?P<link>with|in|after|on|among|for|under|using) (?P<x>.+?)"
            rf"(?: {_AGAINST} (?:(?P=link) |with )?(?P<c>.+))?"
        ),
        lambda p: _Clause(
            p["x"], p["y"], _degree(p["degree"]), p["c"], associational=p["link"] in ("in", "among")
        ),
    ),
    (  # A is more effective than B for pain
        _pattern(
            rf"(?P<x>.+?) {_BE} (?P<degree>better|worse|superior|inferior|(?:more|less) effective) "
            r"(?:than|to) (?P<c>.+?)(?: (?:for|in|at|against) (?P<y>.+))?"
        ),
        lambda p: _Clause(p["x"], p["y"], _degree(p["degree"]), p["c"], treats=True),
    ),
    (  # X is associated with lower Y
        _pattern(
            r"(?P<x>.+?) (?:(?:is|are|was|were|do|does)(?P<no> not)? )?(?:(?P<sign>\w+ly) )?"
            r"(?:associated|linked|related|correlate[sd]?|connected) (?:with|to) "
            rf"(?:an? )?(?:{_DEGREE} )?(?P<y>.+)"
        ),
        _associated,
    ),
    (  # X is a risk factor for Y
        _pattern(rf"(?P<x>.+?) {_BE} an? (?:\w+ )?(?P<role>risk factor|cause) (?:for|of) (?P<y>.+)"),
        lambda p: _Clause(p["x"], p["y"], "increase", associational=p["role"] != "cause"),
    ),
    (  # X is effective against Y
        _pattern(
            rf"(?P<x>.+?) {_BE} (?:an? )?(?P<degree>{_GOOD}|harmful|bad)(?: treatment| therapy)? "
            r"(?:for|against|in|at|to) (?P<y>.+)"
        ),
        lambda p: _Clause(p["x"], p["y"], _degree(p["degree"]), treats=True),
    ),
    (  # X makes Y less likely
        _pattern(rf"(?P<x>.+?) (?:do(?:es)?(?P<no> not) )?makes? (?P<y>.+?) {_DEGREE}"),
        lambda p: _Clause(p["x"], p["y"], _degree(p["degree"])),
    ),
    (  # X is required for Y
        _pattern(
            rf"(?P<x>.+?) {_BE} (?:required|necessary|essential|needed|involved) (?:for|to|in) (?P<y>.+)"
        ),
        lambda p: _Clause(p["x"], p["y"], "any"),
    ),
    (  # Y is caused by X
        _pattern(rf"(?P<y>.+?) (?:{_BE}|can be) (?P<verb>{'|'.join(PAST)}) (?:by|with) (?P<x>.+)"),
        _passive,
    ),
    (  # X has no effect on Y
        _pattern(
            r"(?P<x>.+?) (?:has|have|had) (?:(?P<no>no)|an?y?) (?:(?P<degree>\w+) )?"
            r"(?:effect|impact) on (?P<y>.+)"
        ),
        lambda p: _Clause(p["x"], p["y"], _degree(p["degree"])),
    ),
    (  # People with X have a higher Y
        _pattern(
            rf"(?P<x>.+?) (?:(?:do|does)(?P<no> not) )?(?:has|have|had|are|is)(?: at)? (?:an? )?{_DEGREE} "
            r"(?:to (?:have |develop |get )?)?(?P<y>.+)"
        ),
        lambda p: _Clause(p["x"], p["y"], _degree(p["degree"]), associational=True),
    ),
]

_DENIAL = _pattern(r"\s+(?:(?:do|does|did|will|can)(?: not|n['’]t)|cannot|never|fails? to)(?: \w+ly)?$")
_HEDGE = _pattern(r"(?:\s+(?:can|may|might|could|will|does|do|also|helps?|\w+(?:antly|ally|ctly|ely|gly)))+$")
_PARTICLE = _pattern(r"^(?:to|in|against|from|with|for|on|up|down) ")
_SIZE = _pattern(
    r",? by (?:at least |more than |over )?(?P<percent>\d+(?:\.\d+)?) ?(?:%|per ?cent)(?: or more)?"
)
_COMPARATOR = _pattern(rf",? (?:(?:more|better|when|as) )?{_AGAINST} (?P<c>.+?)(?= (?:in|among) |$)")
_UNIT = r"(?:hour|day|week|month|year)"
_TIME = _pattern(rf"\b(?:(?:at|by|within|after|over) (?:\d+ {_UNIT}s?|{_UNIT} \d+)|\d+[- ]{_UNIT})\b")
_POPULATION = _pattern(
    r" (?:in|amongst|among|after|following|during|for(?= patients| people| adults| children)) "
)
_GIVEN_TO = [
    _pattern(r"(?:giving|offering|prescribing) (?P<x>.+?) to (?P<p>.+)"),
    _pattern(r"(?P<p>.+?) (?:given|taking|receiving|(?:treated|vaccinated) with|who (?:take|get)) (?P<x>.+)"),
]
_QUANTITY = _pattern(
    r"^(?:the |an? |your |one's )?(?:(?:overall |relative )?(?:risk|rate|incidence|odds|chance|number"
    r"|likelihood|probability|occurrence|development)s? (?:of|for) "
    r"(?:getting |developing |having |an? )?)?"
)
_GERUND = _pattern(
    r"^(?:the )?(?:(?P<less>preventing|reducing|lowering|treating|relieving|prevention of|treatment of)"
    r"|(?P<more>increasing|raising|promoting)|improving) "
)
_CLINICAL = _pattern(
    r"\b(?:human|patient|people|person|adult|child|infant|wom[ae]n|m[ae]n\b|elderly|adolescent|smok|therap"
    r"|vaccin|surgery|mortality|death|risk|symptom|placebo|trial|hospital|clinical)"
)
_PRECLINICAL = _pattern(
    r"\b(?:mouse|mice|murine|rats?|rodents?|animals?|zebrafish|drosophila|flies|elegans|worms?|yeast|in vitro"
    r"|cells?|cellular|neurons?|genes?|expression|signall?ing|knockout|pathway|receptors?"
    r"|autophagy|apoptosis|kinases?|proteins?|mitochondri\w+|deletion|overexpression|transcription\w*)\b"
)


def frame(statement: str) -> Protocol:
    """The protocol of a statement. Parts that cannot be found stay empty."""
    text = " ".join(statement.split()).rstrip(".!? ").replace(" ineffective ", " not effective ")
    size = _SIZE.search(text)
    clause = _clause(_SIZE.sub("", text))
    if clause is None:
        return Protocol(species=_species(text, ""))

    exposure, first = _peel(_COMPARATOR, clause.exposure)
    outcome, second = _peel(_COMPARATOR, clause.outcome)
    time_point = _TIME.search(outcome)
    outcome, population = _split_population(" ".join(_TIME.sub("", outcome).split()))
    comparator = clause.comparator or first or second
    if not population and (group := re.search(r" (?:in|among) (?=\w+ with |patients|people)", comparator)):
        comparator, population = comparator[: group.start()], comparator[group.end() :]
    given = next(filter(None, (pattern.fullmatch(exposure) for pattern in _GIVEN_TO)), None)
    if given and not population:
        exposure, population = given["x"], given["p"]
    direction, outcome = _direction(clause, outcome)
    share = float(size["percent"]) / 100 if size else 0.0
    strict = direction != "any" and share > 0 and (direction == "increase" or share < 1)
    return Protocol(
        population=population,
        exposure=re.sub(r"(?i)^(?:the use of|use of|the|an?|taking|using|giving) ", "", exposure.strip(" ,")),
        comparator=comparator.strip(" ,"),
        outcome=outcome,
        time_point=re.sub(r"^(?:at|by|within|after|over) ", "", time_point[0]) if time_point else "",
        direction=direction,
        negated=clause.negated,
        claim="associational" if clause.associational else "causal",
        species=_species(text, outcome),
        delta=round(1 + share if direction == "increase" else 1 - share, 6) if strict else None,
        strict=strict,
    )


def _clause(text: str) -> _Clause | None:
    for pattern, build in _FORMS:
        if match := pattern.fullmatch(text):
            parts = match.groupdict(default="")
            clause = build(parts)
            # "X reduces deaths associated with Y" has its own verb before the one that matched.
            if clause.associational and _is_a_clause(clause.exposure):
                break
            clause.negated = bool(parts["no"])
            return clause
    return _active(text)


def _is_a_clause(text: str) -> bool:
    verb = main_verb(text)
    return verb is not None and verb.end < len(text) and text[verb.start : verb.end].endswith("s")


def _active(text: str) -> _Clause | None:
    verb = main_verb(text)
    if verb is None:
        return None
    subject, rest = text[: verb.start].rstrip(), text[verb.end :].strip()
    if verb.base == "help" and (inner := main_verb(f"it {rest.removeprefix('to ')}", bare=True)):
        return _active(f"{subject} can {rest.removeprefix('to ')}") if inner.start == 3 else None
    negated = bool(_DENIAL.search(subject))
    subject = _HEDGE.sub("", _DENIAL.sub("", subject))
    outcome, sense = _PARTICLE.sub("", rest), verb.sense
    if verb.base == "save" and outcome.lower().startswith("lives"):
        outcome, sense = "mortality" + outcome[5:], "decrease"
    if sense == "increase" and (degree := re.match(rf"(?:an? )?{_DEGREE} ", outcome, re.IGNORECASE)):
        outcome, sense = outcome[degree.end() :], _degree(degree["degree"])
    if verb.base == "protect" and (parts := re.fullmatch(r"(.+?) (?:against|from) (.+)", outcome)):
        outcome = f"{parts[2]} in {parts[1]}"
    treats = verb.base in ("help", "work", "benefit")
    return _Clause(
        subject, outcome, sense, negated=negated, associational=verb.base == "predict", treats=treats
    )


def _peel(pattern: re.Pattern[str], text: str) -> tuple[str, str]:
    match = pattern.search(text)
    return (pattern.sub("", text, count=1), match["c"]) if match else (text, "")


def _split_population(outcome: str) -> tuple[str, str]:
    for match in _POPULATION.finditer(outcome):
        head = outcome[: match.start()]
        # In "change in weight" and "days in hospital", what follows is part of the outcome.
        if not re.search(
            r"(?i)\b(?:changes?|increases?|decreases?|reductions?|improvements?|days|time)$", head
        ):
            return head, outcome[match.end() :]
    return outcome, ""


def _direction(clause: _Clause, outcome: str) -> tuple[Literal["increase", "decrease", "any"], str]:
    """Turn "better" and "worse" into more or less of the outcome, and trim the outcome to its name."""
    gerund = _GERUND.match(outcome)
    unwanted = is_unwanted(outcome, default=clause.treats)
    if gerund and (gerund["less"] or gerund["more"]):
        unwanted = bool(gerund["less"])
    name = re.sub(r" (?:risk|rates?)$", "", _QUANTITY.sub("", _GERUND.sub("", outcome))).strip(" ,")
    if clause.sense == "better":
        return "decrease" if unwanted else "increase", name
    if clause.sense == "worse":
        return "increase" if unwanted else "decrease", name
    return clause.sense, name


def _species(text: str, outcome: str) -> Literal["human", "any"]:
    """A claim about people cannot be settled in mice. One that names no one may be."""
    if re.search(r"(?i)\b(?:in|among) (?:\w+ )?(?:humans|patients|people|adults|children|women|men)\b", text):
        return "human"
    clinical = _CLINICAL.search(text) or is_unwanted(outcome, default=False)
    return "human" if clinical and not _PRECLINICAL.search(text) else "any"
