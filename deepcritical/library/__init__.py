"""The user's own papers and tables: reading them, merging duplicates, and searching."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deepcritical.library.collection import Library
    from deepcritical.library.duplicates import deduplicate
    from deepcritical.library.files import read_papers
    from deepcritical.library.linking import link_studies
    from deepcritical.library.search.ranking import Ranker
    from deepcritical.library.tables.frames import (
        describe_columns,
        is_study_table,
        read_study_table,
        read_table,
    )

RELEVANT = 0.5
"""A paper whose `relevance_score` is lower than this is off topic."""

_MODULES = {
    "Library": "collection",
    "Ranker": "search.ranking",
    "deduplicate": "duplicates",
    "describe_columns": "tables.frames",
    "is_study_table": "tables.frames",
    "link_studies": "linking",
    "read_papers": "files",
    "read_study_table": "tables.frames",
    "read_table": "tables.frames",
}
__all__ = [
    "RELEVANT",
    "Library",
    "Ranker",
    "deduplicate",
    "describe_columns",
    "is_study_table",
    "link_studies",
    "read_papers",
    "read_study_table",
    "read_table",
]


def __getattr__(name: str) -> Any:
    """Searching needs NumPy, so each name is imported on first use."""
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
