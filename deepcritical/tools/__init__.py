"""Four MCP servers (search, code, RAG, visualisation), and the registry that routes calls to them."""

from deepcritical.tools.registry import Registry

__all__ = ["Registry"]
