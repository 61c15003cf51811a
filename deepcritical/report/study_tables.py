"""Reads a run's study table back, as it was written or as a person has edited and saved it."""

import re
from contextlib import suppress
from pathlib import Path

import pandas as pd

from deepcritical import library
from deepcritical.errors import InputError
from deepcritical.models import StudyRow

_CLOSED_WORDS = ("design", "species", "stance", "direction", "directness", "integrity", "risk_of_bias")
_TOTAL = r"(?i)\s*(?:grand |sub)?(?:totals?|sum|overall|pooled)\W*"


def read_table(path: str | Path) -> pd.DataFrame:
    """The table for `decide`. One that nobody has changed is kept exactly."""
    if not Path(path).is_file():
        raise InputError(f"There is no {path}. Open the notebook in its run folder.")
    table = _cells(path).rename(columns=_field).astype(object).fillna("")
    for name in table.columns.intersection(list(StudyRow.model_fields)):
        if StudyRow.model_fields[name].annotation is not str:
            words = table[name].astype(str).str.strip()
            table[name] = words.str.lower() if name in _CLOSED_WORDS else words
    if {"study", "finding_id"} <= set(table.columns):
        # A sum under the table is no study.
        added = table["finding_id"].astype(str).str.strip() == ""
        table = table[~(added & table["study"].astype(str).str.fullmatch(_TOTAL))]
    return table


def _cells(path: str | Path) -> pd.DataFrame:
    """The library's reader takes any spreadsheet's habits, but tidies what it reads, so it comes second."""
    with suppress(ValueError):
        table = pd.read_csv(path, dtype=str, keep_default_na=False, index_col=False)
        if table.columns[0] == "study":
            return table
    return library.read_table(path)


def _field(header: str) -> str:
    name = re.sub(r"[\s-]+", "_", header.strip().lower())
    return name if name in StudyRow.model_fields else header
