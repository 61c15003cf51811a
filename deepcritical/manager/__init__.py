"""The manager: plan, select, execute, assess, iterate, synthesise."""

from deepcritical.manager.budget import Allowance
from deepcritical.manager.controls import Controls
from deepcritical.manager.loop import Manager
from deepcritical.manager.progress import checklist
from deepcritical.manager.updates import apply, settle

__all__ = ["Allowance", "Controls", "Manager", "apply", "checklist", "settle"]
