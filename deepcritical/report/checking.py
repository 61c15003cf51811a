"""Checks each sentence of a model's prose against the findings, verdicts and cell outputs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from deepcritical import nlp
from deepcritical.models import ResearchState
from deepcritical.nlp import numerals
from deepcritical.report import claims, evidence
from deepcritical.report.sections import Section

CITATION = re.compile(r"\[@(\w+)\]")
UNCITED = "[uncited]"

_GROUPED = re.compile(r"\[\s*@[^\[\]]*\]")
_AFTER_THE_STOP = re.compile(r"(?<!\bal)([.!?])([”\"]?)\s*((?:\[@\w+\] ?)+)(?=\s+[A-Z“\"\d]|\s*$)\s*")
_FOREIGN = re.compile(r"\[[\d,–\- ]+\]|\[@[^\]]*\]?|\b10\.\d{4,}/\S+|https?://\S+|\bPMID\W*\d+")
_AUTHOR = re.compile(r"\b([A-Z][\w’'-]+)(?: et al\b| and colleagues|,? \((?:19|20)\d\d\)|, (?:19|20)\d\d\))")
_QUOTATION = re.compile(r"[“\"]([^“”\"]{25,})[”\"]")
_NOT_AMOUNTS = {"no", "none", "one", "zero"}
_OWN_WORDS = 0.6
"""The share of a sentence's words that must come from the run for it to need no citation."""
_ABOUT_THE_RUN = re.compile(r"\bH\d+\b|\bverdicts?\b|\bthis (?:report|summary)\b|\bpooled\b", re.I)


@dataclass(frozen=True)
class Sentence:
    text: str
    fault: str = ""
    background: bool = False


@dataclass(frozen=True)
class Checked:
    paragraphs: list[list[Sentence]]

    @property
    def faults(self) -> list[str]:
        return [f"{each.fault} In: {each.text}" for group in self.paragraphs for each in group if each.fault]

    @property
    def text(self) -> str:
        """What passed, with uncited background marked."""
        kept = (
            " ".join(each.text + UNCITED * each.background for each in group if not each.fault)
            for group in self.paragraphs
        )
        return "\n\n".join(filter(None, kept))


def check(text: str, section: Section, state: ResearchState) -> Checked:
    checker = _Checker(section, state)
    text = _GROUPED.sub(_ungrouped, text.replace(UNCITED, ""))
    blocks = [" ".join(block.split()) for block in re.split(r"\n\s*\n", text)]
    return Checked([[checker.judge(sentence) for sentence in _sentences(block)] for block in blocks if block])


def _ungrouped(match: re.Match[str]) -> str:
    return "".join(f"[@{id}]" for id in re.findall(r"[^\s@,;\[\]]+", match.group()))


def _sentences(paragraph: str) -> Iterator[str]:
    """A citation stays with the sentence before it, and a quotation stays whole."""
    paragraph = _AFTER_THE_STOP.sub(lambda stop: f"{stop[2]} {stop[3].strip()}{stop[1]} ", paragraph).strip()
    opened = None
    for start, end in nlp.sentences(paragraph):
        opened = start if opened is None else opened
        text = paragraph[opened:end]
        if text.count("“") <= text.count("”") and text.count('"') % 2 == 0:
            opened = None
            yield text
    if opened is not None:
        yield paragraph[opened:]


class _Checker:
    def __init__(self, section: Section, state: ResearchState) -> None:
        brief = self._brief = section.brief
        self._inquiries = section.inquiries
        self._entries = {
            entry.id: entry for each in section.inquiries for entry in evidence.entries(state, each)
        }
        cells = [cell for inquiry in section.inquiries for cell in inquiry.cells]
        cells += [cell for analysis in state.data_analyses for cell in analysis.cells]
        computed = [brief.question, brief.assembled, *brief.verdicts, *(cell.result.output for cell in cells)]
        self._computed = CITATION.sub("", "\n".join(computed))
        self._given = " ".join([self._computed, *brief.findings.values()])
        self._everything = _plain(self._given)
        self._authors = " ".join(author for entry in self._entries.values() for author in entry.paper.authors)
        self._stems = set(nlp.stems(self._computed))
        self._numbers = {id: _amounts(text) for id, text in brief.findings.items()}
        self._common = _amounts(self._computed) | {95.0}

    def judge(self, sentence: str) -> Sentence:
        if sentence in self._brief.assembled:
            return Sentence(sentence)
        cited, words = CITATION.findall(sentence), CITATION.sub("", sentence)
        fault = (
            self._citation_fault(cited, words)
            or self._number_fault(cited, words)
            or self._quotation_fault(words)
            or claims.conflict(
                _QUOTATION.sub(lambda quote: "" if cited else quote.group(), words),
                self._inquiries,
                [self._entries[id] for id in cited if id in self._entries],
            )
        )
        return Sentence(sentence, fault, background=not cited and not self._is_our_own(words))

    def _citation_fault(self, cited: list[str], words: str) -> str:
        unknown = [f"[@{id}]" for id in cited if id not in self._brief.findings]
        unknown += [found for found in _FOREIGN.findall(words) if found.rstrip(".") not in self._given]
        unknown += [
            name
            for name in _AUTHOR.findall(words)
            if name not in self._authors and _plain(name) not in self._everything
        ]
        return f"{unknown[0]} is not among the findings that may be cited." if unknown else ""

    def _number_fault(self, cited: list[str], words: str) -> str:
        """A sentence that cites may not borrow its numbers from another study."""
        known = self._common.union(*(self._numbers[id] for id in cited or self._numbers))
        for numeral in numerals.find(words):
            written = words[numeral.start : numeral.end]
            if written.lower() not in _NOT_AMOUNTS and not _is_among(numeral, known):
                where = "the findings cited" if cited else "any finding"
                return f"The number {written} is not in {where}, nor in a verdict or cell output."
        return ""

    def _quotation_fault(self, words: str) -> str:
        for quotation in _QUOTATION.findall(words):
            if not all(_plain(part) in self._everything for part in re.split(r"…|\.\.\.", quotation)):
                return "The quotation is not in any finding."
        return ""

    def _is_our_own(self, words: str) -> bool:
        stems = nlp.stems(words)
        shared = sum(stem in self._stems for stem in stems)
        return bool(_ABOUT_THE_RUN.search(words)) or shared >= _OWN_WORDS * len(stems)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def _amounts(text: str) -> set[float]:
    return {abs(numeral.value) for numeral in numerals.find(text)}


def _is_among(numeral: numerals.Numeral, known: set[float]) -> bool:
    """Exactly, or rounded to no fewer than two digits."""
    value = abs(numeral.value)
    may_be_rounded = value * 10**numeral.decimals >= 10
    return value in known or (
        may_be_rounded and any(round(each, numeral.decimals) == value for each in known)
    )
