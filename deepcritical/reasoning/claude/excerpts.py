"""Cut a long paper down to the parts that bear on a hypothesis."""

import re

from deepcritical.models import Paper
from deepcritical.nlp.splitting import sentences
from deepcritical.nlp.words import stems

GAP = "\n\n[…]\n\n"

_LONGEST_PASSAGE = 4_000
_PARAGRAPH = re.compile(r"\S.*?(?=\n\s*\n|\Z)", re.S)
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_SECTIONS = [
    (re.compile(r"reference|bibliograph|acknowledg|funding|conflict|competing|contribution", re.I), -10),
    (re.compile(r"result|finding|outcome|table", re.I), 3),
    (re.compile(r"method|design|participant", re.I), 1),
    (re.compile(r"introduction|background|discussion", re.I), -1),
]


def excerpt(paper: Paper, topic: str, length: int) -> str:
    """At most `length` characters, unaltered and in order: the opening, then the best passages."""
    text = paper.text
    if len(text) <= length:
        return text
    opening = min(max(len(text) - len(paper.body), length // 10), length // 2)
    kept, room = [(0, opening)], length - opening - len(GAP)
    for _, start, end in sorted(_scored(text, opening, set(stems(topic)))):
        if end - start + len(GAP) <= room:
            kept.append((start, end))
            room -= end - start + len(GAP)
    pieces, reached = [], 0
    for start, end in [*sorted(kept), (len(text), len(text))]:
        between = text[reached:start]
        pieces += [GAP if between.strip() or len(between) > len(GAP) else between, text[start:end]]
        reached = end
    return "".join(pieces)


def _scored(text: str, start: int, topic: set[str]) -> list[tuple[float, int, int]]:
    """Each passage with its rank, lowest first. A subsection inherits the weight of its section."""
    passages, weights = [], {0: 0}
    for paragraph in _PARAGRAPH.finditer(text, start):
        if heading := _HEADING.match(paragraph.group()):
            level = len(heading[1])
            weights = {depth: weight for depth, weight in weights.items() if depth < level}
            named = (weight for pattern, weight in _SECTIONS if pattern.search(heading[2]))
            weights[level] = next(named, weights[max(weights)])
        for left, right in _passages(paragraph):
            passage = text[left:right]
            overlap = len(topic.intersection(stems(passage))) / max(len(topic), 1)
            has_numbers = sum(map(str.isdigit, passage)) >= 6
            # Headings are short, and say whether a sentence is a result or background.
            is_heading = bool(heading) and len(passage) < 100
            score = weights[max(weights)] + 6 * overlap + has_numbers + 4 * is_heading
            passages.append((-score, left, right))
    return passages


def _passages(paragraph: re.Match[str]) -> list[tuple[int, int]]:
    """A paragraph or table whole, unless it is very long."""
    cuts = [0]
    if len(paragraph.group()) > _LONGEST_PASSAGE:
        for start, end in sentences(paragraph.group()):
            if end - cuts[-1] > _LONGEST_PASSAGE and start > cuts[-1]:
                cuts.append(start)
    starts = [paragraph.start() + cut for cut in cuts]
    return list(zip(starts, [*starts[1:], paragraph.end()], strict=True))
