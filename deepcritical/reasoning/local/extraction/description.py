"""What kind of study a paper reports, in what species, and in how many of whom."""

import re
from dataclasses import dataclass

from deepcritical.models import Design, Paper, Species
from deepcritical.nlp import numerals
from deepcritical.reasoning import grounding
from deepcritical.reasoning.local.extraction.passages import passages
from deepcritical.reasoning.local.extraction.quantities import PEOPLE


def _any(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{pattern})", re.IGNORECASE)


_PUBLICATION_TYPES: list[tuple[Design, re.Pattern[str]]] = [
    ("protocol", _any(r"protocol")),
    ("review", _any(r"(?<!peer.)review\b|meta-analysis|guideline|editorial")),
    ("randomised", _any(r"(?<!non-)randomi[sz]ed")),
    ("case-series", _any(r"case reports?")),
]
_PROTOCOL_TITLE = _any(
    r"(?:study|trial|research|review) protocol|protocol (?:for|of) an?\b"
    r"|rationale(?:,| and) (?:study )?design"
    r"|design and (?:rationale|methods)|statistical analysis plan|: (?:a )?protocol\b"
)
_PLANNED = _any(
    r"will (?:be )?(?:random|recruit|enrol|assign|allocat|assess|receive|measur|compar|includ|conduct)"
)
_REVIEW_TITLE = _any(
    r"meta-?analy|(?:systematic|narrative|scoping|umbrella|literature|a) review|an overview|pooled analysis"
)
_REVIEW = _any(
    r"(?:this|our|present) (?:systematic |narrative |brief )?(?:review|meta-?analysis)\b"
    r"|(?:we|here,? we) (?:will )?review\b"
    r"|(?:conducted|performed|did|undertook) an? (?:systematic (?:literature )?(?:review|search)"
    r"|meta-?analysis)"
    r"|searched (?:\w+ ){0,4}(?:medline|pubmed|embase|cochrane)"
    r"|(?:medline|pubmed|embase)[^.]{0,120}were searched"
)
_RANDOMISED = _any(
    r"(?<!mendelian )randomi[sz](?:ed|ation)\b(?![^.]{0,30}\b(?:trials|studies)\b)|RCT\b"
    r"|placebo-controlled (?:trial|study)\b"
    r"|randomly (?:\w+ )?(?:assign|allocat|divid|receiv|distribut|to\b|into\b)"
    r"|(?:assigned|allocated|divided) (?:randomly|at random)"
    r"|random (?:assign|allocat)|double-blind"
)
# The first that fits is taken, so "non-randomised" comes before "randomised".
_DESIGNS: list[tuple[Design, re.Pattern[str]]] = [
    ("quasi-randomised", _any(r"(?:quasi|pseudo)-?\s?random|alternate(?:ly)? (?:allocat|assign)")),
    (
        "non-randomised",
        _any(r"non-?\s?randomi[sz]ed|quasi-?experiment|historical control|before-(?:and-)?after stud"),
    ),
    ("randomised", _RANDOMISED),
    ("case-control", _any(r"case[-– ](?:control|referent)|matched controls")),
    (
        "cohort",
        _any(
            r"cohort\b|(?:longitudinal|observational|prospective|retrospective)(?:ly)?\b|person-years"
            r"|mendelian random"
        ),
    ),
    ("cross-sectional", _any(r"cross-?\s?sectional|survey\b")),
    (
        "case-series",
        _any(r"case (?:series|report)|single-arm|we (?:report|describe|present) (?:a|the|\w+) cases?\b"),
    ),
]
_COMPUTATIONAL = _any(
    r"in silico|simulat|computational|mathematical model|molecular docking|neural network|algorithm|benchmark"
)
_SPECIES: dict[Species, re.Pattern[str]] = {
    "human": _any(
        rf"(?!cases?\b|adults?\b|recipient|individual\b|subject\b|neonat|newborn|mother){PEOPLE}\b"
        r"|adults\b|humans\b|respondents|smokers|nurses|residents"
    ),
    "animal": _any(
        r"(?:mice|mouse|murine|rats?|rodents?|rabbits?|pigs?|piglets|swine|dogs|canine|sheep|goats?"
        r"|cattle|chickens|cows|calves|hamsters?|monkeys?"
        r"|macaques?|ferrets|zebrafish|drosophila|elegans|xenopus|broilers|horses|animals|xenografts?)\b"
    ),
    "cell": _any(
        r"in vitro(?! fertili)|cell (?:lines?|cultures?)|cultured|organoids?|transfect|knockdown|HeLa\b"
        r"|yeast|cells\b"
    ),
}
# The people after a number, as in "298 older adults with gout".
_WHO = re.compile(
    r" (?P<who>(?:(?!(?:of|in|on|for|from|at|with|and|to|were|the|per|trial|study|that|years?|months?"
    rf"|weeks?|days?)\b)[\w-]++,? ){{0,4}}?(?:{PEOPLE}|mice|rats|survivors|smokers)\b"
    r"(?: (?:with|undergoing|aged|who had|hospitali[sz]ed|scheduled for|at risk of)\b"
    r"(?:(?! (?:were|was|will|who|from|in|at|to)\b)[^.,;:()\[\]]){1,80})?)",
    re.IGNORECASE,
)
_TITLE_POPULATION = re.compile(
    rf"\b(?:in|among|for) ((?:(?!in |of |for )[\w-]++ ){{0,4}}{PEOPLE}\b[^:.;?(–—]{{0,90}})", re.IGNORECASE
)
_ENROLMENT = _any(
    r"random|enrol|recruit|includ|total of|particip|stud(?:y|ied)\b|analy[sz]ed|assigned|cohort|followed"
    r"|divided"
)
_SCREENING = _any(r"screened|assessed for|invited|approached|planned")
_OPENING = 6000
_SMALLEST_SAMPLE = 5
"""A smaller number of people is usually a count of something else."""


@dataclass(frozen=True)
class Description:
    design: Design = "unknown"
    species: Species = "unknown"
    sample_size: int | None = None
    population: str = ""
    """In the paper's own words."""


def describe(paper: Paper) -> Description:
    """From the publication types, the title and the abstract, or else the start of the full text."""
    summary = paper.model_copy(update={"body": "" if paper.abstract else paper.body[:_OPENING]})
    # A background speaks of other people's studies.
    own = [each.plain for each in passages(summary) if not _is_background(each.section)]
    text = " ".join(own)
    species = _species(paper, text)
    size, who = _sample(own)
    in_title = _TITLE_POPULATION.search(paper.title)
    population = in_title[1].strip() if in_title and " " not in who else who
    return Description(_design(paper, text, summary.text, species), species, size, population)


def _is_background(section: grounding.Section) -> bool:
    return (
        section.label.lower() in ("background", "introduction", "context", "importance")
        and not section.holds_findings
    )


def _design(paper: Paper, own: str, everything: str, species: Species) -> Design:
    types = "; ".join(paper.publication_types)
    if _PROTOCOL_TITLE.search(paper.title) or len(_PLANNED.findall(own)) > 1:
        return "protocol"
    indexed = next((design for design, pattern in _PUBLICATION_TYPES if pattern.search(types)), None)
    if indexed in ("protocol", "review"):
        return indexed
    if not indexed and (_REVIEW_TITLE.search(paper.title) or _REVIEW.search(everything)):
        return "review"
    if species in ("animal", "cell"):
        return "laboratory"
    for text in (paper.title, own):
        found = next((design for design, pattern in _DESIGNS if pattern.search(text)), None)
        if found == "quasi-randomised" or (found and not indexed):
            return found
    if indexed:
        return indexed
    if _RANDOMISED.search(everything):
        return "randomised"
    return "computational" if species == "unknown" and _COMPUTATIONAL.search(own) else "unknown"


def _species(paper: Paper, text: str) -> Species:
    """By a vote of the words, in which the title counts three times."""
    votes = {
        species: len(pattern.findall(text)) + 2 * len(pattern.findall(paper.title))
        for species, pattern in _SPECIES.items()
    }
    if votes["animal"] and 2 * votes["animal"] >= votes["human"]:
        return "animal"
    if votes["cell"] > 3 * votes["human"] and not _RANDOMISED.search(text):
        return "cell"
    return "human" if votes["human"] or _RANDOMISED.search(text) else "unknown"


def _sample(sentences: list[str]) -> tuple[int | None, str]:
    """The first number of people in a sentence about enrolment, preferring one about randomisation."""
    found: list[tuple[bool, int, int, str]] = []
    for sentence in sentences:
        if not _ENROLMENT.search(sentence):
            continue
        for number in numerals.find(sentence):
            who = _WHO.match(sentence, number.end)
            if (
                who
                and number.value >= _SMALLEST_SAMPLE
                and not number.decimals
                and not _SCREENING.search(sentence, number.end, who.end() + 20)
            ):
                found.append(
                    ("random" not in sentence.lower(), len(found), int(number.value), who["who"].strip())
                )
                break
    return min(found)[2:] if found else (None, "")
