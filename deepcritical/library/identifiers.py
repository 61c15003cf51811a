"""Find identifiers in the forms that exports and abstracts give them."""

import re
from urllib.parse import unquote

_DOI = re.compile(r"10\.\d{4,9}/[^\s\"{}]+")
_REGISTRY = re.compile(
    r"\b(?:NCT ?\d{8}|ISRCTN[ :]{0,2}\d{8}|ACTRN ?\d{14}|ChiCTR-?(?:[A-Z]{2,4}-)?\d{8,10}|DRKS\d{8}"
    r"|UMIN ?\d{9}|NTR ?\d{3,4}|IRCT\d{10,16}N\d+|CTRI/\d{4}/\d{2,3}/\d{6}|PACTR\d{15,16}|KCT\d{7}"
    r"|TCTR\d{11}|jRCTs?\d{9,10}|20\d\d-\d{6}-\d\d)\b",
    re.IGNORECASE,
)


def find_doi(text: str) -> str:
    """Bare and lower case."""
    if not (found := _DOI.search(unquote(text[:2000]).replace("\\_", "_"))):
        return ""
    doi = re.sub(r"&\w+=.*", "", found[0]).lower().rstrip(".,;")
    return doi.rstrip(")]") if doi.count(")") + doi.count("]") > doi.count("(") + doi.count("[") else doi


def find_pmid(text: str) -> str:
    text = re.sub(r"(?<=\d)[,. ](?=\d{3}\b)", "", text)  # A spreadsheet may have grouped its digits.
    found = re.fullmatch(
        r"(?:.*(?:pubmed[a-z.]*/|pmid:? ?))?([1-9]\d{0,8})(?:\.0|/)?", text[:200].strip().lower()
    )
    return found[1] if found else ""


def find_registry_ids(text: str) -> list[str]:
    found = (re.sub("[ :]", "", name).upper() for name in _REGISTRY.findall(text))
    return list(dict.fromkeys(name.replace("CHICTR", "ChiCTR").replace("JRCT", "jRCT") for name in found))
