"""A run: its handle, its background thread and its folder on disk."""

from deepcritical.run.entry import finish, open_run, research, start
from deepcritical.run.folder import RunListing, list_runs
from deepcritical.run.handle import Run
from deepcritical.run.samples import SAMPLE_QUESTIONS

__all__ = ["SAMPLE_QUESTIONS", "Run", "RunListing", "finish", "list_runs", "open_run", "research", "start"]
