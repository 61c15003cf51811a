"""Write a trial's posted results as tables, and as rows of numbers where the arms are beyond doubt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from deepcritical.models import Design, Number, NumberName, Paper, SheetRow

_HEADER = "| Outcome | Time frame | Measure | Results by arm |\n| --- | --- | --- | --- |"
_DECIMAL = re.compile(r"-?(?:\d+\.?\d*|\.\d+)")
_CONTROL_NAME = re.compile(
    r"^[\W\d]*(?:(?:arm|group) \w\W+)?(?:matching |matched )?"
    r"(?:placebo|sham|control|vehicle|usual care|standard (?:of )?care|no (?:treatment|intervention))\b",
    re.IGNORECASE,
)
_CONTROL_TYPES = {"PLACEBO_COMPARATOR", "SHAM_COMPARATOR", "NO_INTERVENTION", "ACTIVE_COMPARATOR"}
_COUNTS: dict[str, tuple[NumberName, NumberName]] = {
    "value": ("events_treatment", "events_control"),
    "n": ("total_treatment", "total_control"),
}
_MEANS: dict[str, tuple[NumberName, NumberName]] = {
    "value": ("mean_treatment", "mean_control"),
    "spread": ("sd_treatment", "sd_control"),
    "n": ("n_treatment", "n_control"),
}


@dataclass
class _Line:
    """A table row, with the place of each number in it."""

    outcome: str
    time_frame: str
    text: str = ""
    arms: list[str] = field(default_factory=list)
    places: dict[tuple[int, str], tuple[int, int]] = field(default_factory=dict)
    """By the arm's position and the number's part."""
    names: dict[str, tuple[NumberName, NumberName]] = field(default_factory=dict)

    def add(self, before: str, number: object, arm: int, part: str, after: str = "") -> None:
        printed = _cell(number)
        start = len(self.text) + len(before)
        if _DECIMAL.fullmatch(printed):
            self.places[arm, part] = (start, start + len(printed))
        self.text += before + printed + after


def unescaped(markdown: str) -> str:
    return re.sub(r"\\([^\w\s]|_)", r"\1", markdown).strip()


def add_to(paper: Paper, study: dict[str, Any], design: Design) -> None:
    results, protocol = study["resultsSection"], study["protocolSection"]
    outcomes = results.get("outcomeMeasuresModule", {}).get("outcomeMeasures", [])
    lines = [line for outcome in outcomes for line in _outcome_lines(outcome)]
    lines += _harm_lines(results.get("adverseEventsModule", {}))
    if not lines:
        return
    table = "\n".join(line.text for line in lines)
    paper.body = f"# Posted results\n\n{_HEADER}\n{table}"
    # In a crossover trial the same people are in both arms.
    model = protocol.get("designModule", {}).get("designInfo", {}).get("interventionModel")
    if model != "PARALLEL":
        return
    arms = protocol.get("armsInterventionsModule", {}).get("armGroups", [])
    start = len(paper.text) - len(table)
    for line in lines:
        control = _control(line.arms, arms)
        if control is not None and (numbers := _numbers(line, control)):
            paper.rows.append(_row(paper, line, start, numbers, line.arms[1 - control], arms, design))
        start += len(line.text) + 1


def _cell(text: object) -> str:
    return " ".join(unescaped("" if text is None else str(text)).replace("|", "¦").split())


def _start(outcome: str, time_frame: object, measure: str) -> _Line:
    line = _Line(_cell(outcome), _cell(time_frame))
    line.text = f"| {line.outcome} | {line.time_frame} | {_cell(measure)} | "
    return line


def _outcome_lines(outcome: dict[str, Any]) -> Iterator[_Line]:
    # Group ids are local to each outcome.
    groups = {group["id"]: _cell(group.get("title")) for group in outcome.get("groups", [])}
    strata = [(one, category) for one in outcome.get("classes", []) for category in one.get("categories", [])]
    kind = outcome.get("paramType", "").replace("_", " ").lower()
    measure = ", ".join(filter(None, (kind, outcome.get("unitOfMeasure"))))
    for stratum, category in strata:
        title = ": ".join(filter(None, (outcome["title"], stratum.get("title"), category.get("title"))))
        line = _start(title, outcome.get("timeFrame"), measure)
        sizes = _sizes(stratum.get("denoms") or outcome.get("denoms", []))
        for measurement in category.get("measurements", []):
            group = measurement["groupId"]
            _add_arm(line, groups.get(group, group), measurement, sizes.get(group), outcome)
        line.names = _number_names(outcome)
        # An analysis does not say which stratum it is of.
        if len(strata) == 1:
            for analysis in outcome.get("analyses", []):
                _add_analysis(line, analysis, groups)
        line.text += " |"
        yield line
    if len(strata) != 1:
        for analysis in outcome.get("analyses", []):
            line = _start(outcome["title"], outcome.get("timeFrame"), "analysis")
            line.text += _cell(analysis.get("groupDescription")) or "Posted comparison"
            _add_analysis(line, analysis, groups)
            line.text += " |"
            yield line


def _sizes(denominators: list[dict[str, Any]]) -> dict[str, str]:
    people = [one for one in denominators if one.get("units", "").lower() == "participants"]
    return {count["groupId"]: count.get("value", "") for one in people for count in one.get("counts", [])}


def _number_names(outcome: dict[str, Any]) -> dict[str, tuple[NumberName, NumberName]]:
    """Percentages, standard errors and counts of eyes or lesions are shown, and never pooled."""
    if outcome.get("typeUnitsAnalyzed"):
        return {}
    kind, unit = outcome.get("paramType"), outcome.get("unitOfMeasure", "").lower()
    counts_people = re.fullmatch(r"(number of )?(participants|patients|subjects)", unit)
    if kind == "COUNT_OF_PARTICIPANTS" or (kind == "NUMBER" and counts_people):
        return _COUNTS
    spread = outcome.get("dispersionType", "").replace("_", " ").lower()
    return _MEANS if kind == "MEAN" and spread == "standard deviation" else {}


def _add_arm(line: _Line, name: str, found: dict[str, Any], size: object, outcome: dict[str, Any]) -> None:
    arm, dispersion = len(line.arms), _cell(outcome.get("dispersionType")).lower() or "spread"
    line.arms.append(name)
    line.add(f"{'; ' if arm else ''}{name}: ", found.get("value", "NA"), arm, "value")
    if "spread" in found:
        line.add(f" ({dispersion} ", found["spread"], arm, "spread", ")")
    elif "lowerLimit" in found:
        line.text += f" ({dispersion} {_cell(found['lowerLimit'])} to {_cell(found.get('upperLimit'))})"
    if size is not None:
        line.add(", n = ", size, arm, "n")


def _add_analysis(line: _Line, analysis: dict[str, Any], groups: dict[str, str]) -> None:
    compared = " and ".join(groups.get(group, group) for group in analysis.get("groupIds", []))
    parts = [f"; comparing {compared}"]
    if "paramValue" in analysis:
        parts.append(f"{_cell(analysis.get('paramType')) or 'estimate'} {_cell(analysis['paramValue'])}")
    if "ciLowerLimit" in analysis and "ciUpperLimit" in analysis:
        limits = f"{_cell(analysis['ciLowerLimit'])} to {_cell(analysis['ciUpperLimit'])}"
        parts.append(f"{_cell(analysis.get('ciPctValue'))}% CI {limits}")
    if p := _cell(analysis.get("pValue")):
        parts.append(f"p {p}" if p[0] in "<>=≤≥" else f"p = {p}")
    line.text += ", ".join(parts)


def _harm_lines(module: dict[str, Any]) -> Iterator[_Line]:
    for prefix, title in (("deaths", "All-cause mortality"), ("serious", "Serious adverse events")):
        groups = [group for group in module.get("eventGroups", []) if f"{prefix}NumAffected" in group]
        if not groups:
            continue
        line = _start(title, module.get("timeFrame"), "count of participants")
        for group in groups:
            affected = {"value": group[f"{prefix}NumAffected"]}
            _add_arm(line, _cell(group.get("title")), affected, group.get(f"{prefix}NumAtRisk"), {})
        line.names = _COUNTS
        line.text += " |"
        yield line


def _control(names: list[str], arms: list[dict[str, Any]]) -> int | None:
    """Which of exactly two arms is the control: by its name, since sponsors mistype arms, else by type."""
    if len(names) != 2:
        return None
    by_name = [bool(_CONTROL_NAME.match(name)) for name in names]
    by_type = [_arm(name, arms).get("type") in _CONTROL_TYPES for name in names]
    marks = by_name if by_name.count(True) == 1 else by_type
    return marks.index(True) if marks.count(True) == 1 else None


def _arm(name: str, arms: list[dict[str, Any]]) -> dict[str, Any]:
    return next((arm for arm in arms if _cell(arm.get("label")).lower() == name.lower()), {})


def _numbers(line: _Line, control: int) -> dict[NumberName, tuple[int, int]]:
    wanted = {
        name: (arm, part)
        for part, names in line.names.items()
        for name, arm in zip(names, (1 - control, control), strict=True)
    }
    if any(place not in line.places for place in wanted.values()):
        return {}
    sizes = [line.text[slice(*line.places[place])] for place in wanted.values() if place[1] == "n"]
    return {name: line.places[place] for name, place in wanted.items()} if all(map(float, sizes)) else {}


def _row(
    paper: Paper,
    line: _Line,
    start: int,
    places: dict[NumberName, tuple[int, int]],
    treated: str,
    arms: list[dict[str, Any]],
    design: Design,
) -> SheetRow:
    def described(name: str) -> str:
        """An arm called "Arm A" is known by what it was given."""
        given = [entry.partition(": ")[2] for entry in _arm(name, arms).get("interventionNames", [])]
        unnamed = [what for what in given if what.lower() not in name.lower()]
        return f"{name} ({', '.join(unnamed)})" if unnamed else name

    quote = paper.span(start, start + len(line.text), "Posted results")
    numbers = {}
    for name, (left, right) in places.items():
        span = quote.model_copy(update={"start": start + left, "end": start + right})
        span.text = line.text[left:right]
        numbers[name] = Number(value=float(span.text), span=span)
    return SheetRow(
        population=", ".join(paper.keywords),
        intervention=described(treated),
        comparator=described(line.arms[1 - line.arms.index(treated)]),
        outcome=line.outcome,
        time_point=line.time_frame,
        design=design,
        quote=quote,
        numbers=numbers,
    )
