"""Effect sizes, pooling, bias checks and the verdict rule. Every function is pure."""

from deepcritical.stats.edits import check_edit
from deepcritical.stats.frames import from_frame, to_frame
from deepcritical.stats.observations.association import correlate, cross_tabulate
from deepcritical.stats.observations.groups import compare_groups
from deepcritical.stats.rule.decision import decide
from deepcritical.stats.synthesis import meta_analyse

__all__ = [
    "check_edit",
    "compare_groups",
    "correlate",
    "cross_tabulate",
    "decide",
    "from_frame",
    "meta_analyse",
    "to_frame",
]
