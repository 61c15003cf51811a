import pytest

from deepcritical.kernel import SandboxExecutor, sandbox, sandbox_status
from deepcritical.models import CodeBlock, InputFile
from deepcritical.settings import Settings


@pytest.fixture(params=["bubblewrap", "landlock"])
def level(request, monkeypatch):
    """Each level of sandbox in turn. Only the system's refusal skips a test, never a breach."""
    monkeypatch.setattr(sandbox, "LEVELS", (request.param,))
    status = sandbox_status(Settings())
    assert "code could still" not in status.message
    if not status.allowed:
        pytest.skip(status.message)
    return request.param


@pytest.fixture
def run():
    """Runs model-written blocks at the best level there is. A block that starts "$ " is bash."""

    async def run(*codes, files=(), **options):
        blocks = [
            CodeBlock(code=code.removeprefix("$ "), language="bash" if code.startswith("$ ") else "python")
            for code in codes
        ]
        inputs = [InputFile(name=name, content=content) for name, content in dict(files).items()]
        executor = SandboxExecutor(Settings(**{"allow_unsandboxed": True, **options}))
        return await executor.execute_code_blocks(blocks, inputs)

    return run
