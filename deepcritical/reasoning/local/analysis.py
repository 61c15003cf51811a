"""The local engine's analysis of a user's table: choose two columns, then fill a template."""

import re
from collections.abc import Sequence
from importlib.resources import files

from deepcritical.errors import InputError
from deepcritical.models import CodeBrief, Column
from deepcritical.nlp.words import stems

_CORRELATION = re.compile(r"correlat|proportional|(?:rise|fall|increase|decrease|var|scale)\w* with", re.I)
_IDENTIFIER = re.compile(
    r"(?:.* )?id|unnamed.*|index|row|no|(?:patient|subject|participant|sample|mouse|animal)(?: no| number)?"
)
_GROUPING = re.compile(
    r"\b(?:group|arm|treatment|treated|condition|intervention|exposure|exposed|genotype)\b"
)
_UNIT = re.compile(r"[(\[].*?[)\]]")
_YES_OR_NO = {"yes", "no", "true", "false", "0", "1", "y", "n"}
_MOST_CODED_GROUPS = 8


def write_code(brief: CodeBrief) -> str:
    """A message with one fenced Python cell, or an `InputError` if the columns cannot be told."""
    from jinja2 import Environment, StrictUndefined

    if brief.failed:
        cause = brief.error.strip().rpartition("\n")[2].partition("Error: ")
        raise InputError(f"{brief.file} could not be analysed. {cause[2] or cause[0]}")
    first, second = _choose(brief)
    kind = ("correlation", "groups", "contingency")[_is_category(first) + _is_category(second)]
    if kind == "groups" and _is_category(first):
        first, second = second, first
    elif kind == "contingency":
        first, second = sorted((first, second), key=lambda c: not _GROUPING.search(_words(c.name)))
    templates = Environment(undefined=StrictUndefined, trim_blocks=True)
    templates.filters["quoted"] = _quoted
    template = files(__package__).joinpath("templates", "analysis.py.jinja").read_text(encoding="utf-8")
    code = templates.from_string(template).render(
        kind=kind, file=brief.file, first=first.name, second=second.name, analysed=brief.purpose == "analysis"
    )
    return f"```python\n{code}\n```"


def _quoted(text: str) -> str:
    """A Python literal that can end neither its string nor the fence around the cell."""
    literal = repr(text).replace("`", r"\x60")
    return literal if '"' in text else f'"{literal[1:-1]}"'


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name))).lower()


def _is_category(column: Column) -> bool:
    coded = column.distinct <= _MOST_CODED_GROUPS and bool(_GROUPING.search(_words(column.name)))
    return column.kind == "category" or column.distinct == 2 or coded


def _mention(column: Column, question: Sequence[str]) -> tuple[float, int]:
    """How fully the question names the column or one of its categories, and where."""
    names = [_UNIT.sub("", column.name)]
    if column.kind == "category":
        names += [value for value in column.examples if value.lower() not in _YES_OR_NO]
    found = [(0.0, len(question))]
    for name in names:
        words = stems(_words(name))
        if places := [question.index(word) for word in words if word in question]:
            found.append((len(places) / len(words), min(places)))
    return max(found)


def _choose(brief: CodeBrief) -> tuple[Column, Column]:
    """The two columns that the question is about, in the order in which it names them."""
    usable = [
        column
        for column in brief.columns
        if column.kind != "text" and column.distinct > 1 and not _IDENTIFIER.fullmatch(_words(column.name))
    ]
    if len(usable) < 2:
        raise InputError(
            f"{brief.file} needs two columns that hold numbers or a few categories, and that vary."
        )
    question = stems(_words(brief.question))
    mentions = {column.name: _mention(column, question) for column in usable}
    ranked = sorted(usable, key=lambda column: -mentions[column.name][0])
    second_best = mentions[ranked[1].name][0]
    chosen = [column for column in ranked if mentions[column.name][0] >= second_best]
    if len(chosen) > 2 and not second_best and mentions[ranked[0].name][0]:
        chosen = [ranked[0], *_partners(ranked[0], ranked[1:], brief.question)]
    if len(chosen) > 2:
        names = ", ".join(f'"{column.name}"' for column in chosen[:12]) + ", …" * (len(chosen) > 12)
        raise InputError(
            f"The question could be about several columns of {brief.file}: {names}. "
            "Name two of them in the question, or keep only those two in the file."
        )
    first, second = sorted(chosen, key=lambda column: (mentions[column.name][1], usable.index(column)))
    return first, second


def _partners(named: Column, others: list[Column], question: str) -> list[Column]:
    """The columns that could go with the only one that the question names."""
    if _CORRELATION.search(question):
        return [column for column in others if not _is_category(column)] or others
    if _GROUPING.search(_words(named.name)):
        return others
    return [
        column for column in others if _is_category(column) and _GROUPING.search(_words(column.name))
    ] or others
