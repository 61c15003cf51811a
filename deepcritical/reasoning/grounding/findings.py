"""Turn a proposed reading, or a tabulated row, into a finding that rests on its source."""

from collections.abc import Iterable

from deepcritical.models import (
    Appraisal,
    CitedNumber,
    Comparison,
    Direction,
    Finding,
    Hypothesis,
    Match,
    Measure,
    Number,
    NumberName,
    Paper,
    Protocol,
    Reading,
    SheetRow,
    Span,
    Stance,
    digest,
)
from deepcritical.nlp import numerals
from deepcritical.reasoning.grounding.quotes import Ungrounded, find_quote, occurrences
from deepcritical.reasoning.grounding.sections import section_at
from deepcritical.reasoning.grounding.sets import clear_signs, usable

Numbers = dict[NumberName, Number]

_GROUP_SIZES = ("total_treatment", "total_control", "n_treatment", "n_control", "n", "total")
_MAY_STAND_IN_METHODS = (*_GROUP_SIZES, "ci_level")
_DIRECTIONS: dict[int, Direction] = {1: "increase", -1: "decrease"}


def ground(reading: Reading, hypothesis: Hypothesis, paper: Paper) -> Finding:
    """The reading as a finding. Raises `Ungrounded` if its quote is not a result in the source.

    Numbers that are not printed, or not possible, are dropped, and `left_out` says why.
    """
    span = find_quote(paper, reading.quote)
    found, unfound = _find_numbers(reading.numbers, paper)
    numbers, impossible = _usable(found, reading.measure)
    finding = Finding(
        **reading.model_dump(include=set(Appraisal.model_fields)),
        id=_finding_id(hypothesis, paper),
        hypothesis_id=hypothesis.id,
        paper_id=paper.id,
        quote=span.text,
        span=span,
        numbers=numbers,
    )
    finding.left_out = _joined([reading.left_out, *unfound, *impossible])
    if reading.sample_size is not None and not _is_printed(reading.sample_size, paper, numbers):
        finding.sample_size = _sample_size(numbers)
    return _reconciled(finding, hypothesis.protocol)


def from_row(row: SheetRow, match: Match, hypothesis: Hypothesis, paper: Paper) -> Finding:
    """A row of an extraction sheet or a registry as a finding. Its numbers give its stance."""
    if match.directness == "unrelated":
        raise Ungrounded(match.reason or "The row is about another question.")
    numbers, impossible = _usable(row.numbers, row.measure)
    finding = Finding(
        **row.model_dump(include={*Comparison.model_fields, "design", "species", "measure"}),
        id=_finding_id(hypothesis, paper, str(row.quote.start), row.quote.place, row.quote.text),
        hypothesis_id=hypothesis.id,
        paper_id=paper.id,
        quote=row.quote.text,
        span=row.quote,
        numbers=numbers,
        directness=match.directness,
        inverted=match.inverted,
        swapped=match.swapped,
        sample_size=_sample_size(numbers),
        left_out=_joined(impossible),
    )
    shown = _directions(finding)
    if len(shown) == 1:
        finding.direction = shown.pop()
        finding.stance = _stance(finding.direction, hypothesis.protocol)
    elif not shown and numbers.keys() - {"events", "total"}:
        finding.direction = "no_difference"
    return finding


def _finding_id(hypothesis: Hypothesis, paper: Paper, *row: str) -> str:
    return "F" + digest(hypothesis.statement, paper.id, *row)[:8]


def _joined(reasons: Iterable[str]) -> str:
    return " ".join(dict.fromkeys(reason for reason in reasons if reason))


def _find_numbers(cited: list[CitedNumber], paper: Paper) -> tuple[Numbers, list[str]]:
    numbers: Numbers = {}
    reasons = []
    for number in cited:
        try:
            if any(other.name == number.name and other.value != number.value for other in cited):
                raise Ungrounded("it was given two values")
            span = _find_number(number, paper, [each.span for each in numbers.values()])
            numbers[number.name] = Number(value=number.value, span=span)
        except Ungrounded as error:
            reasons.append(f"{number.name} = {number.value:.12g} is rejected: {error}.")
    if "ci_level" not in numbers and any(each.name == "ci_level" and each.value != 95 for each in cited):
        # Without its level, the interval would be taken for a 95% one.
        numbers = {name: each for name, each in numbers.items() if name not in ("ci_lower", "ci_upper")}
    return numbers, reasons


def _find_number(number: CitedNumber, paper: Paper, taken: list[Span]) -> Span:
    quotes = list(occurrences(paper, number.quote))
    if not quotes:
        raise Ungrounded("its quote is not in the source")
    if number.name not in _MAY_STAND_IN_METHODS:
        results = [quote for quote in quotes if section_at(paper, quote.end - 1).holds_findings]
        if not results:
            raise Ungrounded(f"it stands in {quotes[0].place}")
        quotes = results
    quote = quotes[0]
    spans = [
        paper.span(quote.start + numeral.start, quote.start + numeral.end, quote.place)
        for numeral in numerals.locate(quote.text, number.value)
    ]
    if not spans:
        raise Ungrounded("its quote does not print it")
    return next((span for span in spans if span not in taken), spans[0])


def _usable(numbers: Numbers, measure: Measure | None) -> tuple[Numbers, list[str]]:
    kept, reasons = usable({name: number.value for name, number in numbers.items()}, measure)
    return {name: number for name, number in numbers.items() if name in kept}, reasons


def _sample_size(numbers: Numbers) -> int | None:
    for names in (("total_treatment", "total_control"), ("n_treatment", "n_control"), ("n",), ("total",)):
        if names[0] in numbers:
            return int(sum(numbers[name].value for name in names))
    return None


def _is_printed(size: int, paper: Paper, numbers: Numbers) -> bool:
    return size > 0 and (size == _sample_size(numbers) or numerals.prints(paper.text, size))


def _directions(finding: Finding) -> set[Direction]:
    """Where the significant numbers point, once they are turned to face the hypothesis."""
    turn = -1 if finding.inverted != finding.swapped else 1
    values = {name: number.value for name, number in finding.numbers.items()}
    return {_DIRECTIONS[turn * sign] for sign in clear_signs(values, finding.measure)}


def _stance(direction: Direction, protocol: Protocol) -> Stance:
    as_named = protocol.direction in ("any", direction)
    return "supports" if as_named != protocol.negated else "contradicts"


def _reconciled(finding: Finding, protocol: Protocol) -> Finding:
    """Words and numbers that point opposite ways mean that one was misread, so neither is counted."""
    shown = _directions(finding)
    if not shown:
        return finding
    direction = min(shown)
    stance = _stance(direction, protocol)
    opposed_direction = finding.direction in _DIRECTIONS.values() and finding.direction != direction
    # "No difference" beside a significant crude count is often an adjusted analysis, not a misreading.
    opposed_stance = finding.stance not in ("neutral", stance) and finding.direction != "no_difference"
    if len(shown) > 1 or opposed_direction or (opposed_stance and not protocol.strict):
        reason = "The numbers and the reading point opposite ways, so neither is counted. Check the source."
        left_out = _joined([finding.left_out, reason])
        return finding.model_copy(
            update={"stance": "neutral", "direction": "unclear", "numbers": {}, "left_out": left_out}
        )
    if protocol.strict:
        return finding.model_copy(update={"direction": direction})
    if finding.direction == "no_difference" and finding.stance == "neutral":
        return finding
    return finding.model_copy(update={"direction": direction, "stance": stance})
