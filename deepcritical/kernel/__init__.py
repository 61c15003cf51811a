"""Kernels that run analysis code: a warm one for verdicts, and sandboxed ones for a model's code."""

from typing import Any

from deepcritical.kernel.extractor import MarkdownCodeExtractor
from deepcritical.kernel.sandbox import SandboxStatus, sandbox_status
from deepcritical.kernel.sandboxed import SandboxExecutor
from deepcritical.kernel.verdicts import TemplateExecutor
from deepcritical.kernel.workflow import solve

__all__ = [
    "MarkdownCodeExtractor",
    "SandboxExecutor",
    "SandboxStatus",
    "TemplateExecutor",
    "sandbox_status",
    "solve",
]


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext deepcritical.kernel` gives the `%%sandboxed` cell magic."""
    from deepcritical.kernel.magic import sandboxed

    shell.register_magic_function(sandboxed, magic_kind="cell")
