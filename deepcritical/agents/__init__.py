"""The four agents: hypothesis, search, analysis and report."""

from deepcritical.agents.analysis import AnalysisAgent
from deepcritical.agents.base import Agent, Workbench, side_by_side
from deepcritical.agents.hypothesis import HypothesisAgent
from deepcritical.agents.report import ReportAgent
from deepcritical.agents.search import SearchAgent

AGENTS: tuple[type[Agent], ...] = (HypothesisAgent, SearchAgent, AnalysisAgent, ReportAgent)

__all__ = ["AGENTS", "Workbench", "side_by_side"]
