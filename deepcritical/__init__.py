"""DeepCritical: a research assistant whose verdicts trace to checked quotes and to cells that rerun."""

__version__ = "0.1.0"
