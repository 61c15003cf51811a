"""The four agents: hypothesis, search, analysis and report."""
