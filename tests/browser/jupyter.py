"""Real JupyterLab, started by `deepcritical lab` on the loopback address, and a notebook in it."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import nbformat
import psutil

PATIENCE_SECONDS = 120
BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LAB_FLAGS = [
    "--no-browser",
    "--allow-root",
    "--expose-app-in-browser",
    "--ip=127.0.0.1",
    "--ServerApp.port_retries=0",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]
NOTIFICATIONS = "settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"


@contextmanager
def serve(folder, private, **variables):
    """Gives the address of Lab's first page, with its token."""
    (private / NOTIFICATIONS).parent.mkdir(parents=True, exist_ok=True)
    (private / NOTIFICATIONS).write_text(json.dumps({"fetchNews": "false"}))
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    token = secrets.token_hex()
    places = {
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "IPYTHONDIR": "ipython",
        "DEEPCRITICAL_HOME": "home",
    }
    env = os.environ | {name: str(private / place) for name, place in places.items()} | variables
    command = [sys.executable, "-m", "deepcritical", "lab", f"--port={port}", *LAB_FLAGS]
    with (private / "lab.log").open("w") as log:
        server = psutil.Popen(
            command, cwd=folder, env=env | {"JUPYTER_TOKEN": token}, stdout=log, stderr=subprocess.STDOUT
        )
    try:
        _wait_until_up(server, port, private / "lab.log")
        yield f"http://127.0.0.1:{port}/?token={token}"
    finally:
        _end(server)


def _wait_until_up(server, port, log):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            httpx.get(f"http://127.0.0.1:{port}/api", trust_env=False)
        except httpx.TransportError:
            time.sleep(0.2)
        else:
            return
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")


def _end(server):
    if server.poll() is None:
        family = [server, *server.children(recursive=True)]
        server.terminate()
        for process in psutil.wait_procs(family, timeout=10)[1]:
            process.kill()


class Notebook:
    """The starter notebook, open in a page."""

    def __init__(self, page, address, path):
        self.page, self.path = page, path
        page.set_default_timeout(PATIENCE_SECONDS * 1000)
        page.goto(address)
        self.wait_for_kernel()

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )

    def command(self, name, **args):
        self.page.evaluate(
            "([name, args]) => jupyterapp.commands.execute(name, args).then(() => {})", [name, args]
        )

    def run(self, code, *, fresh=False):
        """Run code in a new last cell, or with `fresh` in the only one, and give that cell."""
        place = self.page.evaluate(
            """([source, fresh]) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                const cells = notebook.model.sharedModel;
                cells.addCell({ cell_type: "code", source, metadata: { trusted: true } });
                if (fresh) cells.deleteCellRange(0, cells.cells.length - 1);
                notebook.activeCellIndex = cells.cells.length - 1;
                jupyterapp.commands.execute("notebook:run-cell");
                return notebook.activeCellIndex;
            }""",
            [code, fresh],
        )
        return self.page.locator(".jp-Notebook .jp-Cell").nth(place)

    def save(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")
        return nbformat.read(self.path, as_version=4)

    def reload(self):
        self.save()
        self.page.reload()
        self.wait_for_kernel()

    def theme(self, name):
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        self.page.locator(f"body[data-jp-theme-name='JupyterLab {name}']").wait_for(state="attached")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")
