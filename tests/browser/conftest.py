import os
import shutil
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.jupyter import BROWSER_FLAGS, PATIENCE_SECONDS, Notebook, serve


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """One server, page and kernel for all the tests of a file."""
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no Chromium was found on PATH")
    folder = tmp_path_factory.mktemp("lab")
    expect.set_options(timeout=PATIENCE_SECONDS * 1000)
    with serve(folder, tmp_path_factory.mktemp("jupyter")) as address, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        page.on("dialog", lambda dialog: dialog.accept())
        yield Notebook(page, address, folder / "DeepCritical.ipynb")
        browser.close()


@pytest.fixture
def notebook(lab):
    """No test may leave an error from the panel's script, or send a request off this machine."""
    faults = []

    def note_error(error):
        if "blob:" in (error.stack or ""):  # The panel's module is loaded from a blob.
            faults.append(error.stack)

    def note_request(request):
        if request.url.startswith("http") and urlsplit(request.url).hostname != "127.0.0.1":
            faults.append(request.url)

    lab.page.on("pageerror", note_error)
    lab.page.on("request", note_request)
    yield lab
    lab.page.remove_listener("pageerror", note_error)
    lab.page.remove_listener("request", note_request)
    assert not faults
