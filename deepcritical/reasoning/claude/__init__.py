"""The engine that asks Claude. The SDK is imported only when a call is not in the journal."""

from deepcritical.reasoning.claude.access import check_key
from deepcritical.reasoning.claude.reasoner import ClaudeReasoner

__all__ = ["ClaudeReasoner", "check_key"]
