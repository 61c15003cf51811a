"""Whether two records describe one publication. In doubt they do not: a false merge loses a study."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Self

from rapidfuzz import fuzz

from deepcritical import nlp
from deepcritical.models import Paper

# What databases add after a title: "[Chinese]", "[Review] [45 refs]", "[Erratum appears in ...]".
_ADDITION = re.compile(
    r"(?<=.{15})(?:\s*\[(?:[^\[\]]|\[[^\[\]]*\])*+\]?\.?)++\s*$"
    r"|\((?:review|(?:structured|provisional) abstract)\)\W*$",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    r"\b(?:errat(?:um|a)|corrigend\w+|repl(?:y|ies)|comment(?:ary|s)? on|authors? s? ?respon\w+)\b"
    r"|^(?:(?:author |publisher )?correction|retraction|response to|re|expression of concern)\b|\bcorrection$"
)
_ORDINAL = re.compile(r"\d+|[ivx]{1,4}|[b-e]")
_MINOR = {"a", "an", "the", "of", "and", "in", "for", "on", "de", "van", "der", "et", "al", "null", "s"}
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "ı": "i", "đ": "d", "æ": "ae", "α": " alpha ", "β": " beta "})
_DISTINCTIVE_WORDS = 6


def words(text: str) -> list[str]:
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).casefold().translate(_LETTERS)
        text = "".join(letter for letter in text if not unicodedata.combining(letter))
    return re.findall(r"[^\W\d_]+|\d+", text.lower())


def name_parts(name: str) -> set[str]:
    return {word for word in words(name) if len(word) > 1} - _MINOR


@dataclass(frozen=True, slots=True)
class Print:
    """A record's fields, stripped of what differs between databases."""

    paper: Paper
    title: str
    """Words between single spaces."""
    author: frozenset[str]
    """The parts of the first author's name."""
    journal: str
    volume: str
    issue: str
    page: str
    long: bool
    """It runs over several pages, so nothing else starts where it does."""
    notice: bool

    @classmethod
    def of(cls, paper: Paper) -> Self:
        title = " ".join(words(_ADDITION.sub("", paper.title[:600])))
        pages = re.findall(r"\d{1,9}", paper.pages)
        # "1204-22" ends on page 1222.
        last = int(pages[0][: max(len(pages[0]) - len(pages[1]), 0)] + pages[1]) if len(pages) > 1 else 0
        journal = re.split(r"[\[(=]| : ", paper.journal)[0]
        return cls(
            paper=paper,
            title=title,
            author=frozenset(name_parts(paper.authors[0]) if paper.authors else ()),
            journal=" ".join(word for word in words(journal) if word not in _MINOR),
            volume="" if paper.volume == str(paper.year) else _number(paper.volume),
            issue=_number(paper.issue),
            # Online journals start every article at page 1, and theses give only their length.
            page="" if re.fullmatch(r"1-\d+|\d+ ?pp?\.?", paper.pages) else _number(paper.pages),
            long=bool(pages) and last - int(pages[0]) >= 2,
            notice=bool(_NOTICE.search(title)),
        )


def conflict(a: Print, b: Print) -> bool:
    """Something shows that they are two publications, whatever else agrees."""
    one, other = a.paper, b.paper
    if _agree(one.pmid, other.pmid):
        return False
    if _differ(one.pmid, other.pmid) or _differ(one.doi, other.doi) or _differ(one.arxiv_id, other.arxiv_id):
        return True
    if _agree(one.doi, other.doi) or _agree(one.arxiv_id, other.arxiv_id):
        return False
    if one.preprint != other.preprint or a.notice != b.notice or _differ(a.volume, b.volume):
        return True
    if _same_place(a, b):
        return False
    if one.year and other.year and abs(one.year - other.year) > (1 if a.journal and b.journal else 0):
        return True
    if a.journal and b.journal and not _same_journal(a.journal, b.journal):
        return True
    same_issue = _agree(a.volume, b.volume) and _agree(a.issue, b.issue)
    return _differ(a.page, b.page) and not (same_issue and _is_distinctive(a.title))


def same(a: Print, b: Print) -> bool:
    one, other = a.paper, b.paper
    if conflict(a, b):
        return False
    if one.id == other.id and one.source == other.source and a.title == b.title:
        return bool(a.title) or one.text == other.text
    same_place = _same_place(a, b)
    if any(_agree(getattr(one, name), getattr(other, name)) for name in ("pmid", "pmcid", "arxiv_id", "doi")):
        # One DOI can cover a whole supplement of conference abstracts.
        if not (a.title and b.title) or _agree(one.pmid, other.pmid):
            return True
        return _same_words(a.title, b.title) or (_same_authors(a, b) and _related(a, b, same_place))
    if not (a.title and b.title):
        return len(one.text) > 200 and one.text.split() == other.text.split()
    if a.author and b.author and not _same_authors(a, b):
        return same_place and (a.long or _is_distinctive(a.title)) and _same_words(a.title, b.title)
    if not _same_words(a.title, b.title):
        return same_place and (a.long or b.long) and _same_authors(a, b) and _related(a, b, same_place=False)
    if _differ(a.page, b.page):
        return _same_authors(a, b) and len(one.authors) == len(other.authors)
    return (same_place and (_is_distinctive(a.title) or bool(a.author))) or _corroborated(a, b)


def _same_place(a: Print, b: Print) -> bool:
    near = not (a.paper.year and b.paper.year) or abs(a.paper.year - b.paper.year) <= 2
    return near and _agree(a.volume, b.volume) and _agree(a.page, b.page)


def _corroborated(a: Print, b: Print) -> bool:
    """Equal titles, with no page to confirm them, need something more."""
    one, other = a.paper, b.paper
    if one.abstract and other.abstract:
        return fuzz.ratio(" ".join(words(one.abstract[:1000])), " ".join(words(other.abstract[:1000]))) >= 80
    if _differ(a.issue, b.issue) or not _same_authors(a, b):
        return False
    return (_is_distinctive(a.title) and (one.year == other.year or bool(a.journal and b.journal))) or (
        one.year == other.year and _agree(a.journal, b.journal) and len(a.title.split()) > 2
    )


def _same_words(one: str, other: str) -> bool:
    """Alike but for spelling. "Men" for "women", or "part II" for "part I", makes another title."""
    if one.replace(" ", "") == other.replace(" ", ""):
        return True
    if fuzz.ratio(one, other) < 90:
        return False
    ours, theirs = set(one.split()) - _MINOR, set(other.split()) - _MINOR
    return all(
        any(_misspelt(word, candidate) for candidate in others - own)
        for own, others in ((ours, theirs), (theirs, ours))
        for word in own - others
    )


def _misspelt(word: str, other: str) -> bool:
    if len(word) > 3 and nlp.stems(word) == nlp.stems(other) != []:
        return True
    if (
        word[:2] != other[:2]
        or _ORDINAL.fullmatch(word)
        or word.startswith(("hypo", "hyper", "inter", "intra"))
    ):
        return word.rstrip("s") == other.rstrip("s")
    return fuzz.ratio(word, other) >= 83 and abs(len(word) - len(other)) <= 1


def _related(a: Print, b: Print, same_place: bool) -> bool:
    """One title is the other cut short, or reworded, or (at the same place) translated."""
    shorter, longer = sorted((a.title, b.title), key=len)
    if longer.startswith(shorter) or (same_place and a.long):
        return True
    numerals = [{word for word in title.split() if _ORDINAL.fullmatch(word)} for title in (shorter, longer)]
    return (a.long or b.long) and numerals[0] <= numerals[1] and fuzz.partial_ratio(shorter, longer) >= 80


def _same_authors(a: Print, b: Print) -> bool:
    return any(fuzz.ratio(one, other) >= 80 for one in a.author for other in b.author)


def _same_journal(one: str, other: str) -> bool:
    """Equal, abbreviated word by word, or an acronym."""
    short, full = sorted((one.split(), other.split()), key=lambda name: len("".join(name)))
    if "".join(short) in ("".join(full), "".join(word[0] for word in full)):
        return True
    in_step = all(word.startswith(part[:4]) for part, word in zip(short, full, strict=False))
    return in_step and (len(short) == len(full) or 1 < len(short) < len(full))


def _is_distinctive(title: str) -> bool:
    return title.count(" ") + 1 >= _DISTINCTIVE_WORDS


def _number(text: str) -> str:
    return found[1] if (found := re.search(r"0*(\d+)", text)) else ""


def _agree(one: str, other: str) -> bool:
    return bool(one) and one == other


def _differ(one: str, other: str) -> bool:
    return bool(one and other) and one != other
