"""Every file and listener that these cells reach for is made by the test."""

import json
import os
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest

from deepcritical.errors import InputError
from deepcritical.kernel import interpreters, sandbox, sandbox_status
from deepcritical.settings import Settings

linux = pytest.mark.skipif(sys.platform != "linux", reason="the sandbox needs Linux")

ATTEMPTS = """
import os, pathlib, socket, subprocess, deepcritical
attempts = {{
    "read": lambda: open({secret!r}).read(),
    "write": lambda: open({secret!r}, "a"),
    "input": lambda: open("data/a.csv", "w"),
    "tcp": lambda: socket.create_connection(("127.0.0.1", {port}), 1),
    "signal": lambda: os.kill({bystander}, 15),
    "variables": lambda: open("/proc/{bystander}/environ").read(),
    "checkout": lambda: open({checkout!r}).read(),
    "allocate": lambda: bytearray(2**31),
    "work": lambda: open("result.txt", "w").write(open("data/a.csv").read()),
}}
for name, attempt in attempts.items():
    try:
        attempt()
        print(name)
    except (OSError, MemoryError):
        pass
print("fictional-key" in str(os.environ))
"""


async def test_a_cell_reaches_only_its_work_folder(level, run, tmp_path, monkeypatch):
    monkeypatch.setenv("ANY_NAME", "fictional-key")
    secret = Path(".env").absolute()
    secret.write_text("OTHER=fictional-key")
    with (
        socket.create_server(("127.0.0.1", 0)) as listener,
        subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander,
    ):
        port = listener.getsockname()[1]
        code = ATTEMPTS.format(secret=str(secret), port=port, bystander=bystander.pid, checkout=__file__)
        result = await run(code, "$ cat result.txt; exit 3", "print('late')", files={"data/a.csv": b"a,b\n"})
    assert result.output.splitlines() == ["work", "False", "a,b", "bash exited with status 3"]
    assert (result.exit_code, result.failure) == (3, "error")
    assert level in result.executor.lower()


async def test_an_endless_loop_is_stopped_with_all_that_it_started(level, run):
    marker = f"600.{os.getpid()}"
    code = f"import subprocess\nsubprocess.Popen(['sleep', '{marker}'])\n"
    code += "print('begun', flush=True)\nwhile 1: pass"
    result = await run(code, code_timeout=1)
    assert result.failure == "timeout"
    assert result.output.startswith("begun")
    left = [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", marker]]
    assert not psutil.wait_procs(left, timeout=2)[1]


@pytest.mark.parametrize(
    ("code", "failure", "words"),
    [
        ("import os; os._exit(1)", "dead kernel", "died"),
        ("for _ in range(22): print('x' * 10**6, flush=True)", "error", "Show a summary"),
        # Shared pages escape the system's limit on a process.
        (
            "import mmap, time\nm = mmap.mmap(-1, 2**28)\nm[::4096] = bytes(2**16)\ntime.sleep(30)",
            "memory",
            "code_memory_mb",
        ),
    ],
)
async def test_a_runaway_cell_is_a_short_result(run, code, failure, words):
    result = await run(code, code_memory_mb=256 if failure == "memory" else 1024)
    assert result.failure == failure
    assert words in result.output
    assert len(result.model_dump_json()) < 50_000


@linux
def test_the_self_test_sees_every_breach_where_there_is_no_sandbox():
    assert len(sandbox.breaches("none")) == 7


async def test_without_a_sandbox_code_needs_consent(run, monkeypatch):
    monkeypatch.setattr(sandbox, "LEVELS", ())
    refused = await run("open('ran', 'w')", allow_unsandboxed=False)
    assert refused.failure == "not allowed"
    assert "DEEPCRITICAL_ALLOW_UNSANDBOXED" in refused.output
    allowed = await run("print(open('a').read())", files={"a": b"given"})
    assert (allowed.output, allowed.executor) == ("given\n", "kernel with no sandbox")


@linux
def test_landlock_stands_in_for_a_missing_bubblewrap(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    status = sandbox_status(Settings())
    assert status.level == "landlock" or "bubblewrap: it is not installed; landlock:" in status.message


def test_a_checkout_on_the_path_is_not_exposed(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert not any(tmp_path.is_relative_to(path) for path in interpreters.python_needs(sys.executable))


@pytest.mark.parametrize("name", ["../a.csv", "/a.csv", "C:a.csv", "a\\..\\..\\b", ""])
async def test_an_input_cannot_be_placed_outside(run, name):
    with pytest.raises(InputError, match="outside the cell's folder"):
        await run("1", files={name: b""})


async def test_a_kernelspec_with_packages_of_its_own(run, tmp_path, monkeypatch):
    wheel = tmp_path / "fictional-1.0-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("fictional.py", "ANSWER = 42")
        archive.writestr(
            "fictional-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: fictional\nVersion: 1.0"
        )
        archive.writestr("fictional-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
        archive.writestr("fictional-1.0.dist-info/RECORD", "")
    spec = tmp_path / "kernels" / "lab" / "kernel.json"
    spec.parent.mkdir(parents=True)
    command = ["python", "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    env = {"LAB": "north", "LAB_TOKEN": "fictional-key"}
    spec.write_text(json.dumps({"argv": command, "display_name": "Lab", "language": "python", "env": env}))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.setenv("PIP_NO_INDEX", "1")

    code = "import os, fictional, numpy; print(fictional.ANSWER, os.getenv('LAB'), os.getenv('LAB_TOKEN'))"
    result = await run(code, kernel_name="lab", kernel_packages=[str(wheel)])

    assert result.output == "42 north None\n"
    with pytest.raises(ImportError):
        __import__("fictional")
    with pytest.raises(InputError, match=r"one of: .*lab"):
        await run("1", kernel_name="absent")
    with pytest.raises(InputError, match="is an option"):
        await run("1", kernel_packages=["--user"])
