"""Choose, of all the results in a paper, the one that answers a protocol."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from deepcritical import nlp
from deepcritical.models import CitedNumber, Measure, Paper, Protocol
from deepcritical.reasoning.local.extraction import checks, estimates
from deepcritical.reasoning.local.extraction.arms import Arms
from deepcritical.reasoning.local.extraction.contrasts import foreign, parse
from deepcritical.reasoning.local.extraction.description import Description, describe
from deepcritical.reasoning.local.extraction.labels import Side
from deepcritical.reasoning.local.extraction.outcomes import Naming, Outcome
from deepcritical.reasoning.local.extraction.passages import Passage, passages
from deepcritical.reasoning.local.extraction.quantities import PEOPLE
from deepcritical.reasoning.local.extraction.results import Result, results_in
from deepcritical.reasoning.local.extraction.sizes import (
    Sizes,
    Standing,
    arms_by_size,
    distinct,
    has_independent_arms,
    sizes_across,
    sizes_in,
)
from deepcritical.reasoning.local.extraction.tables import table_results

_PRIMARY = re.compile(r"\b(?:primary|main)(?: \w+)? (?:outcome|end[- ]?point)(?: measure| event)?\b", re.I)
_DEFINES = re.compile(r"\b(?:was|is|were)\b:? (?!analy|assess|met\b|reach|observ|achiev|not\b)|[,:(] ?")
# What follows may name the ends of a scale, as in "from 0 (no symptoms) to 6 (death)".
_END_OF_DEFINITION = re.compile(r";|\b(?:secondary|scale|score|which|rang\w+)\b", re.I)
_SUBGROUP = re.compile(
    r"\b(?:sub-?(?:group|set|population)s?|strat(?:um|a)|post[- ]hoc|sensitivity analys"
    r"|(?:in|among|for) (?:men|boys|males)\b(?= *[,(¤]))",
    re.I,
)
# "In patients with X", "among older patients," or "among smokers": a subgroup, unless it is the population.
_RESTRICTION = re.compile(
    r"\b(?:among|in|for|of) (?:the )?(?:[\d¤]+ +)?"
    rf"(?:(?:{PEOPLE}|those) (?:with(?:out)?|who|whose|aged|older|younger|under|over)"
    rf"(?P<after>[^,;()]{{1,60}})|(?P<before>(?:[\w-]+ ){{1,2}}){PEOPLE}(?=,))"
    r"|\bamong (?P<kind>[a-z-]+s)\b"
    rf"|^Among (?:the )?[\s¤]*(?:{PEOPLE}|those) (?!random|enrolled in the (?:study|trial)|analy|eval"
    r"|includ|in the)(?P<among>[^,;()]{1,60})",
    re.I,
)
_SECONDARY_ANALYSIS = re.compile(r"\bper[- ]protocol|\bas[- ]treated|\bcompleters?\b", re.I)
_BASELINE = re.compile(
    r"(?<!from )(?<!for )(?<!to )(?<!with )\bbaseline\b|\bpre-?(?:test|treatment|intervention)\b|\bhistory of"
    r"|\bbefore (?:the )?(?:treatment|intervention)|\bat (?:entry|enrol)",
    re.I,
)
_OTHER_STUDIES = re.compile(
    r"\bet al\b|\b(?:previous|earlier|prior|another|other|recent|published)(?: \w+){0,2} "
    r"(?:stud|trial|report)|\bmeta-analys",
    re.I,
)
_OBSERVATIONAL = ("non-randomised", "cohort", "case-control", "cross-sectional")
_ADJUSTED = re.compile(r"\b(?:[Aa]djust|[Mm]ultivaria|[aA](?:OR|HR|RR)\b)")
_ABSTRACT_LENGTH = 3000
_OPENING = 80
"""Arms are introduced within this many sentences."""


@dataclass(frozen=True)
class Extraction:
    """The numbers that may join the pool, as printed. If there are none, `left_out` may say why."""

    numbers: list[CitedNumber] = field(default_factory=list)
    measure: Measure | None = None
    inverted: bool = False
    swapped: bool = False
    intervention: str = ""
    comparator: str = ""
    outcome: str = ""
    time_point: str = ""
    sentence: str = ""
    """The sentence or table row that was read, verbatim."""
    left_out: str = ""


def extract(protocol: Protocol, paper: Paper) -> Extraction:
    """The paper's numbers for the protocol's outcome, comparison and time point."""
    description = describe(paper)
    if not protocol.exposure or not protocol.outcome or description.design in ("review", "protocol"):
        return Extraction()
    study = _Study(protocol, paper, description)
    candidates = sorted(study.candidates(), key=lambda candidate: candidate[0], reverse=True)
    return candidates[0][1] if candidates else Extraction()


class _Study:
    """One paper, read with one protocol in mind."""

    def __init__(self, protocol: Protocol, paper: Paper, description: Description) -> None:
        self.paper = paper
        self.design = description.design
        self.sample = description.sample_size
        self.passages = [
            each
            for each in passages(paper)
            if (each.section.kind, each.section.part) != ("discussion", "Full text")
        ]
        abbreviations = nlp.abbreviations(paper.text)
        self.arms = Arms(protocol, [each.plain for each in self.passages[:_OPENING]], abbreviations)
        self.outcome = Outcome(protocol, abbreviations)
        self.primary = next(filter(None, map(_primary_outcome, self.passages)), "")
        self.independent = has_independent_arms(
            f"{paper.title} {paper.abstract or paper.body[:_ABSTRACT_LENGTH]}"
        )
        title = self.passages[0].text if self.passages else ""
        self.conventions = checks.Conventions.of(title, paper.text)
        self.population = foreign(
            f"{title} {protocol.population} {protocol.outcome} {protocol.exposure} {protocol.comparator}"
        )
        self.sizes: list[Sizes] = []

    def candidates(self) -> Iterator[tuple[tuple[float, ...], Extraction]]:
        """Each result that names the outcome, with its rank."""
        if not self.arms.studied:
            return
        for result in self._results():
            if naming := self._naming(result):
                extraction = self._extraction(result, naming)
                yield self._rank(result, naming, extraction), extraction

    def _results(self) -> list[Result]:
        results: list[Result] = []
        sizes: list[Sizes] = []
        previous = None
        for passage in self.passages:
            if not _OTHER_STUDIES.search(passage.text):
                sentence = parse(passage, self.arms, previous)
                stated = list(sizes_in(sentence, self.arms, self.sample))
                sizes += [*stated, *(sizes_across(previous, sentence) if previous else ())]
                results += [replace(each, stated=stated) for each in results_in(sentence)]
                previous = sentence
        results += table_results(self.paper, self.arms)
        sizes += [replace(each.sizes, standing=Standing.INCIDENTAL) for each in results if each.sizes]
        self.sizes = distinct(sizes)
        for result in results:
            arms_by_size(result.contrast, self.sizes)
        return [result for result in results if result.passage.section.holds_findings]

    def _naming(self, result: Result) -> Naming | None:
        found = result.contrast.estimate
        if naming := self.outcome.naming(result.topic, hazard=bool(found and found.measure == "HR")):
            return naming
        return self.outcome.naming(self.primary) if _PRIMARY.search(result.topic) else None

    def _extraction(self, result: Result, naming: Naming) -> Extraction:
        read = Extraction(
            intervention=_arm_name(result, "treatment"),
            comparator=_arm_name(result, "control"),
            outcome=naming.text,
            time_point=result.time.text if result.time else "",
            sentence=result.passage.text,
        )
        try:
            self._check_relevance(result, naming)
            return self._with_numbers(read, result, naming)
        except checks.Unsure as doubt:
            return Extraction(
                sentence=read.sentence, left_out=f"The figures for “{naming.text}” are left out: {doubt}."
            )

    def _check_relevance(self, result: Result, naming: Naming) -> None:
        if naming.doubt:
            raise checks.Unsure(naming.doubt)
        if self.design == "randomised" and not self.arms.controlled and not result.contrast.figures:
            raise checks.Unsure("it is not clear that they compare the exposure with the comparator")
        if self.outcome.is_death and _is_continuous(result):
            raise checks.Unsure("they are not about how many died")
        if result.listed:
            raise checks.Unsure("several results are listed together, and choosing one would be a guess")
        if self.arms.in_both:
            raise checks.Unsure("both arms may have had the exposure")
        if self.outcome.time and result.time and not self.outcome.time.agrees_with(result.time):
            raise checks.Unsure(f"they are for another time point ({result.time.text})")
        if _BASELINE.search(result.topic):
            raise checks.Unsure("they describe the arms at baseline")
        restrictions = [
            foreign(match[match.lastgroup or 0].split("  ")[0])
            for match in _RESTRICTION.finditer(result.wording)
        ]
        if _SUBGROUP.search(result.wording) or any(
            2 * len(each & self.population) < len(each) for each in restrictions
        ):
            raise checks.Unsure("they are for a subgroup")

    def _with_numbers(self, read: Extraction, result: Result, naming: Naming) -> Extraction:
        """The arms' own figures and the estimate, or whichever of them passes its checks."""
        doubts = []
        inverted = naming.absent != self.outcome.absent
        try:
            read = replace(read, numbers=self._arm_figures(result), inverted=inverted)
        except checks.Unsure as doubt:
            doubts.append(doubt)
        if found := result.contrast.estimate:
            try:
                numbers, swapped = estimates.estimate(found, result, self.arms, self.outcome)
                if found.measure == "HR":
                    inverted = self.outcome.absent or self.outcome.is_a_time
                if self.design in _OBSERVATIONAL and _ADJUSTED.search(result.passage.text):
                    read = replace(read, numbers=[])  # Crude counts would put back the confounding.
                if not read.numbers or (inverted == read.inverted and not swapped):
                    numbers = read.numbers + numbers
                    return replace(
                        read, numbers=numbers, measure=found.measure, inverted=inverted, swapped=swapped
                    )
            except checks.Unsure as doubt:
                doubts.append(doubt)
        if not read.numbers:
            raise doubts[-1]
        return read

    def _arm_figures(self, result: Result) -> list[CitedNumber]:
        kind = result.contrast.figures[0].kind if result.contrast.figures else None
        if kind not in ("count", "mean"):
            raise checks.Unsure("they give neither counts, means with standard deviations, nor an interval")
        if not self.independent:
            raise checks.Unsure("in a cluster or cross-over trial, people are not the unit of analysis")
        if self.design == "case-control":
            raise checks.Unsure("in a case-control study they describe cases and controls, not the exposed")
        if kind == "count":
            return checks.counts(result, self.sizes, self.outcome.name, self.conventions)
        return checks.means(result, self.sizes, self.outcome.name, self.conventions)

    def _rank(self, result: Result, naming: Naming, extraction: Extraction) -> tuple[float, ...]:
        """Of equally good results, the longest follow-up is taken, and then the first."""
        names = {number.name for number in extraction.numbers}
        return (
            bool(names),
            naming.fit,
            not _SECONDARY_ANALYSIS.search(result.wording),
            bool(names - {"estimate", "ci_lower", "ci_upper", "ci_level"}),
            bool(result.contrast.estimate or result.contrast.figures[0].kind != "value"),
            bool(self.outcome.time and result.time),
            result.in_table or not any(figure.is_bare for figure in result.contrast.figures),
            result.time.days if result.time and not self.outcome.time else 0,
            -result.passage.start,
        )


def _primary_outcome(passage: Passage) -> str:
    """What "the primary outcome" stands for, if this sentence says."""
    primary = _PRIMARY.search(passage.text)
    defines = _DEFINES.search(passage.text, primary.end(), primary.end() + 20) if primary else None
    return _END_OF_DEFINITION.split(passage.text[defines.end() :])[0] if defines else ""


def _is_continuous(result: Result) -> bool:
    found = result.contrast.estimate
    return any(each.kind == "mean" for each in result.contrast.figures) or (
        bool(found and found.measure in ("MD", "SMD")) and not result.contrast.figures
    )


def _arm_name(result: Result, side: Side) -> str:
    named = [arm for _, arm in result.contrast.of(side)] or result.mentions
    return next((arm.text for arm in named if arm.side == side), "")
