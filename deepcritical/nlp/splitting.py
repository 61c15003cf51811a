"""Split biomedical prose and Markdown into sentences, as offsets into the text."""

import re
from collections.abc import Iterator

_LINE = re.compile(r"[^\r\n]+")
_STANDALONE = re.compile(r"\s*(?:#{1,6}\s.{0,200}$|\|)|.*\t.*\t")
_ITEM = re.compile(r"\s*(?:[-*+•]\s|\d{1,2}[.)]\s|[A-Z][A-Z ,&/]{3,40}:)")
_STOP = re.compile(r"(?<![.!?])[.!?]++[\"'”’)\]]*+(?:\[[\d,–\- ]{1,30}\])?(?=\s+(\S{1,30}))")
_GENE_OR_UNIT = re.compile(r"[a-z]{1,4}-?[A-Z]|p\d\d|[α-ω]")
_DOTTED = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]")
_NEVER_FINAL = re.compile(
    r"vs?|cf|e\.g|i\.e|eg|ie|viz|approx|ca|figs?|eqs?|refs?|suppl|tab|vol|dr|drs|prof|mr|mrs|st", re.I
)
_FINAL_ONLY_BEFORE_A_CAPITAL = re.compile(r"al|nos?|etc|resp|spp?|inc|ltd|co|min|max|pp?", re.I)
_OPENER = re.compile(
    r"(?:The|This|These|They|There|In|It|We|Our|An?|No|At|After|However|Both|All|Patients)\b"
)
_LONGEST_BRACKET = 200


def sentences(text: str) -> list[tuple[int, int]]:
    """The start and end of each sentence. A Markdown heading or table row is a unit of its own."""
    spans = []
    for start, end in _blocks(text):
        cuts = [] if _STANDALONE.match(text, start, end) else _sentence_ends(text, start, end)
        for left, right in zip([start, *cuts], [*cuts, end], strict=True):
            piece = text[left:right]
            if piece.strip():
                spans.append((right - len(piece.lstrip()), left + len(piece.rstrip())))
    return spans


def _blocks(text: str) -> Iterator[tuple[int, int]]:
    """Paragraphs, list items, headings and rows. Lines that were merely wrapped stay together."""
    start = end = 0
    previous = ""
    for match in _LINE.finditer(text):
        line = match.group()
        if text[end : match.start()] not in ("\n", "\r\n") or not _continues(previous, line):
            yield start, end
            start = match.start()
        end, previous = match.end(), line
    yield start, end


def _continues(previous: str, line: str) -> bool:
    if not previous.strip() or _STANDALONE.match(previous) or _STANDALONE.match(line) or _ITEM.match(line):
        return False
    is_bare_heading = len(previous.split()) <= 4 and previous.lstrip()[0].isupper()
    return not (is_bare_heading and line[0].isupper())


def _sentence_ends(text: str, start: int, end: int) -> list[int]:
    ends: list[int] = []
    for stop in _STOP.finditer(text, start, end):
        before = text[max(ends[-1] if ends else start, stop.start() - _LONGEST_BRACKET) : stop.end()]
        after = text[stop.end() : min(end, stop.end() + _LONGEST_BRACKET)]
        if not _in_brackets(before, after) and _ends_sentence(before.removesuffix(stop.group()), stop[1]):
            ends.append(stop.end())
    return ends


def _in_brackets(before: str, after: str) -> bool:
    return before.rfind("(") > before.rfind(")") and ")" in after.partition("(")[0]


def _ends_sentence(before: str, following: str) -> bool:
    words = before.split()
    if not words or (len(words) == 1 and words[0].isdigit()):
        return False
    word = words[-1].lstrip("([")
    if _NEVER_FINAL.fullmatch(word) and word not in ("CF", "CA", "Ca", "V", "MR", "DR", "ST"):
        return False
    if _DOTTED.fullmatch(word):
        return bool(_OPENER.match(following))
    if _FINAL_ONLY_BEFORE_A_CAPITAL.fullmatch(word):
        return following[0].isupper()
    first = following.lstrip("\"'“‘([*_")[:1]
    if first.islower():
        return bool(_GENE_OR_UNIT.match(following))
    return first.isalnum()
