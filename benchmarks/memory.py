"""Peak memory of JupyterLab and all its kernels while the panel's run reads real abstracts.

Pages that processes share are counted once (PSS), as a container's limit counts them. Linux only.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

NOTEBOOK = """
import deepcritical as dc
question = "Does internet-based therapy reduce depression?"
run = dc.start(question, library={library!r}, sources="none", engine="local")
display(dc.panel(run))
run.wait().export("pdf")
assert run.state.status == "complete" and len(run.evidence), run.state.stop_reason
"""
RUN_CELL = """
import sys
from jupyter_client.manager import start_new_kernel
manager, client = start_new_kernel()
reply = client.execute_interactive(sys.argv[1], output_hook=lambda message: None)["content"]
manager.shutdown_kernel(now=True)
sys.exit(reply.get("evalue", 0))
"""
LAB = [
    *("-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--LabApp.news_url=None"),
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


def megabytes(processes: list[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parents[2] / "shared" / "data")
    parser.add_argument("--profile", choices=["full", "light"], default="full")
    arguments = parser.parse_args()
    cell = NOTEBOOK.format(library=str(arguments.data.absolute() / "trials" / "abstracts.jsonl"))
    with tempfile.TemporaryDirectory() as folder:
        variables = os.environ | {
            "DEEPCRITICAL_HOME": folder,
            "DEEPCRITICAL_LOCAL_PROFILE": arguments.profile,
        }
        with (
            psutil.Popen([sys.executable, *LAB], cwd=folder, env=variables, stderr=subprocess.DEVNULL) as lab,
            psutil.Popen([sys.executable, "-c", RUN_CELL, cell], cwd=folder, env=variables) as driver,
        ):
            peak = 0.0
            while driver.poll() is None:
                with suppress(psutil.NoSuchProcess):
                    peak = max(peak, megabytes([lab, *driver.children(recursive=True)]))
                time.sleep(0.25)
            lab.terminate()
    if driver.returncode:
        raise SystemExit("The run failed.")
    print(f"Peak of JupyterLab and all kernels, {arguments.profile} profile: {peak:.0f} MB")


if __name__ == "__main__":
    main()
