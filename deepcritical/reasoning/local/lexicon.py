"""The everyday English of scientific claims: verbs of effect, and which outcomes are wanted."""

import re
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

Sense = Literal["increase", "decrease", "better", "worse", "any"]

_VERBS: dict[Sense, str] = {
    "decrease": """abolish abrogate alleviate ameliorate attenuate avert block compromise counteract cure curb
        cut decrease delay deplete diminish disrupt downregulate down-regulate ease eliminate halve hinder
        impair impede inhibit lessen limit lower mitigate prevent protect reduce relieve repress restrict
        retard reverse shorten slow stop suppress treat weaken""",
    "increase": """accelerate activate amplify augment boost cause confer contribute double drive elevate
        enable enhance extend facilitate increase induce lead lengthen potentiate predispose produce prolong
        promote raise restore result speed stimulate strengthen trigger upregulate up-regulate""",
    "better": "benefit help improve rescue save work",
    "worse": "aggravate damage exacerbate harm worsen",
    "any": """affect alter bind catalyse catalyze change contain control correlate depend determine differ
        encode exhibit explain express form govern impact influence interact involve lack maintain mediate
        modify modulate occur outperform play predict recruit regulate require show target underlie""",
}
SENSES: dict[str, Sense] = {verb: sense for sense, verbs in _VERBS.items() for verb in verbs.split()}

# These are nouns or adjectives as often as verbs: "glucose control", "lower limb", "nerve block".
_ALSO_NOUNS = frozenset(
    re.findall(
        r"\w+",
        """benefit block boost cause change control cure cut damage decrease delay double drive ease form harm
        help impact increase influence lack lead limit lower play produce rescue result reverse show slow
        speed stop target trigger work""",
    )
)
_BEFORE_A_NOUN = frozenset(
    re.findall(r"\w+", "a an the of in on for with by to from or and no its their than")
)
_PLURAL_SUBJECTS = frozenset(["children", "men", "mice", "people", "women"])

SYNONYMS = (
    ("death", "mortality", "die", "dying", "died", "fatality"),
    ("survival", "survive", "alive"),
    ("cancer", "carcinoma", "tumour", "malignancy", "neoplasm"),
    ("vaccine", "vaccination", "immunisation"),
    ("covid", "coronavirus"),
    ("kidney", "renal"),
    ("liver", "hepatic"),
    ("lung", "pulmonary"),
    ("bleeding", "haemorrhage"),
    ("children", "child", "paediatric"),
    ("internet", "online", "web"),
)

_WANTED = re.compile(
    r"\b(?:surviv|recover|remission|respon[sd]|quality|function|adheren|complian|well-?being|cogniti|memory"
    r"|performance|strength|fitness|satisfaction|healing|cessation|abstinen|clearance|control\b|lifespan"
    r"|longevity|sleep\b|mobility|knowledge|success|cure\b|live births?|pregnancy rate)",
    re.IGNORECASE,
)
_UNWANTED = re.compile(
    r"\b(?:death|dying|mortality|morbidity|pain|symptom|depress|anxiety|disease|disorder|syndrome|infection"
    r"|cancer|tumou?r|stroke|failure|injur|fatigue|nausea|insomnia|relapse|recurren|severity|disabilit|risk"
    r"|obesity|diabetes|asthma|dementia|hypertension|blood pressure|stress|fracture|bleeding|covid|decline"
    r"|impairment|dysfunction|resistance|\w+(?:itis|osis|a?emia|algia|pathy)\b)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Verb:
    base: str
    start: int
    end: int

    @property
    def sense(self) -> Sense:
        return SENSES[self.base]


def third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "sh", "ch", "x", "o")) else "s")


def past(verb: str) -> str:
    irregular = {"lead": "led", "drive": "driven", "bind": "bound", "cut": "cut", "speed": "sped"}
    if verb in ("control", "confer", "occur", "stop"):
        return f"{verb}{verb[-1]}ed"
    return irregular.get(verb) or re.sub(r"e$", "", re.sub(r"(?<=[^aeiou])y$", "i", verb)) + "ed"


_PRESENT = {verb: verb for verb in SENSES} | {third_person(verb): verb for verb in SENSES}
PAST = {past(verb): verb for verb in SENSES}


def main_verb(clause: str, *, bare: bool = False) -> Verb | None:
    """The verb of effect that parts the subject from the rest. After "does", it is `bare`."""
    words = list(re.finditer(r"[\w'’-]+", clause))
    candidates = []
    for previous, word in pairwise(words):
        form, before = word[0].lower(), previous[0].lower()
        base = _PRESENT.get(form) or (None if bare else PAST.get(form))
        if base is None or before in _BEFORE_A_NOUN or (bare and form != base):
            continue
        if base in _ALSO_NOUNS and base != "result" and re.match(r" (?:in|of)\b", clause[word.end() :]):
            continue
        agrees = bare or form != base or is_plural(before) or before in ("not", "can", "may", "will")
        doubt = (word is words[-1]) + (base in _ALSO_NOUNS) + 2 * (form not in _PRESENT) + 3 * (not agrees)
        candidates.append((doubt, Verb(base, word.start(), word.end())))
    if not candidates:
        return None
    doubt, verb = min(candidates, key=lambda candidate: (candidate[0], candidate[1].sense == "any"))
    return verb if doubt < 4 else None


def is_plural(noun: str) -> bool:
    noun = noun.lower()
    return noun in _PLURAL_SUBJECTS or bool(re.search(r"[^sui]s$", noun))


def is_unwanted(outcome: str, default: bool) -> bool:
    """Whether less of the outcome is better. The last telling word decides: "pain control" is wanted."""
    last = {
        unwanted: max((match.start() for match in pattern.finditer(outcome)), default=-1)
        for unwanted, pattern in ((True, _UNWANTED), (False, _WANTED))
    }
    return default if last[True] == last[False] else last[True] > last[False]
