import signal
import subprocess
import sys

import pytest

import deepcritical as dc
from benchmarks.kills import attempt
from tests.servers.claude import ClaudeServer


@pytest.mark.parametrize("step", [12, 45])
def test_a_killed_run_resumes_to_its_verdicts_and_repeats_no_stored_call(step):
    outcome = attempt(step)
    assert outcome.killed
    assert [(verdict, pooled.k) for _, (verdict, pooled) in outcome.verdicts] == [
        ("supported", 4),
        ("refuted", 2),
    ]
    assert outcome.repeated == 0


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGINT to send")
def test_ctrl_c_gives_a_partial_report(monkeypatch):
    with ClaudeServer(delay=30) as claude:
        for name, value in claude.settings.items():
            monkeypatch.setenv(f"DEEPCRITICAL_{name.upper()}", value)
        command = [
            sys.executable,
            "-m",
            "deepcritical",
            "ask",
            "Does BCG work?",
            "--library",
            "sample",
            "--out",
            "run",
        ]

        def default_interrupt():  # A shell's background jobs inherit "ignore".
            signal.signal(signal.SIGINT, signal.SIG_DFL)

        with subprocess.Popen(command, stderr=subprocess.PIPE, preexec_fn=default_interrupt) as process:
            while not claude.calls and process.poll() is None:
                with pytest.raises(subprocess.TimeoutExpired):
                    process.wait(0.1)
            process.send_signal(signal.SIGINT)
            process.communicate()
    assert process.returncode == 130
    run = dc.open_run("run")
    assert run.outcome.data["status"] == "partial"
    assert (run.folder / "report.html").exists()
