import os
import shutil
import threading
import time
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import samewise
from samewise.server.access import Access
from samewise.server.app import create_app
from samewise.server.running import listening, server_for

_QUIET_BROWSER = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="session")
def examples_db(tmp_path_factory):
    """Customers, partners and a group of companies. Copy it to change it."""
    folder = Path(__file__).parents[2] / "examples"
    with samewise.Workspace(path := tmp_path_factory.mktemp("served") / "a.db") as workspace:
        workspace.load(*folder.glob("*.csv"), *folder.glob("group/*.csv"))
    return path


@pytest.fixture
def own_workspace(examples_db, tmp_path):
    with samewise.Workspace(shutil.copy(examples_db, tmp_path / "own.db")) as workspace:
        yield workspace


@pytest.fixture(scope="session")
def client_of():
    def client(workspace, **access):
        app = create_app(workspace, Access(**access))
        return TestClient(app, base_url="http://127.0.0.1:8000")

    return client


@pytest.fixture
def served():
    """Starts a real server on a free port, and gives its address."""
    running = []

    def serve(workspace, **access):
        listener = listening("127.0.0.1", 0)
        server = server_for(create_app(workspace, Access(**access)))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        running.append((server, thread))
        while thread.is_alive() and not server.started:
            time.sleep(0.005)
        return f"http://127.0.0.1:{listener.getsockname()[1]}"

    yield serve
    for server, thread in running:
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def browser(peer):
    playwright = peer("playwright.sync_api")
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed")
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=program, args=_QUIET_BROWSER)
        yield launched
        launched.close()


@pytest.fixture
def page(browser):
    """A script's error, or anything that the page's policy blocks, fails the test."""
    opened, faults = browser.new_page(viewport={"width": 1366, "height": 768}), []

    def note(message):
        if message.type == "error" and "status of 4" not in message.text:
            faults.append(message.text)

    opened.on("console", note)
    opened.on("pageerror", lambda error: faults.append(str(error)))
    yield opened
    opened.close()
    assert not faults
