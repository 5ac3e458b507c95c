"""The real panel on a loopback port, with no models and no calls."""

import shutil
import threading
import time
from contextlib import ExitStack, contextmanager
from functools import cache

import httpx
import pytest

from appliance.admin import web
from appliance.admin.process import create_server, listen
from appliance.demo import is_shipped
from appliance.records import sessions, users
from appliance.records.database import open_database
from appliance.site.loading import load_site

PASSWORD = "correct horse battery"
CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
shipped_site = cache(load_site)
hashed_password = cache(lambda: users.hash_password("anyone", PASSWORD))
no_authorities = cache(lambda: httpx.create_ssl_context(verify=True))  # slow to make, so made once


class RunningPanel:
    """`admin`, `operator` and `auditor` are logged-in httpx clients that send the CSRF header.

    Each user has the name of their role, and `password`. `database` is a connection for the test's own use.
    """

    password = PASSWORD

    def __init__(self, settings, url, app, stack):
        self.settings, self.url, self.app, self._stack = settings, url, app, stack
        self.database = open_database(settings)
        stack.callback(self.database.close)
        self.anonymous = self.client()

    def add_users(self):
        for role in users.ROLES:
            users.add_user(self.database, role, role, hashed_password())
            setattr(self, role, self.logged_in(role))

    def client(self, **options):
        options = {"verify": no_authorities(), "trust_env": False, "timeout": 60} | options
        return self._stack.enter_context(httpx.Client(base_url=self.url, **options))

    def logged_in(self, name):
        cookie = sessions.start_session(self.database, name)
        csrf = sessions.find_session(self.database, cookie, 60, False).csrf
        return self.client(cookies={"wardphone": cookie}, headers={"X-CSRF-Token": csrf})

    def with_token(self, role):
        secret = sessions.add_token(self.database, role, role)
        return self.client(headers={"Authorization": f"Bearer {secret}"})

    def audited(self):
        """Each entry of the audit log as (who, action, subject)."""
        return [
            tuple(row) for row in self.database.execute("SELECT who, action, subject FROM audit ORDER BY id")
        ]


@contextmanager
def running(settings, with_users=True):
    server = create_server(settings)
    listener = listen(settings.admin.model_copy(update={"port": 0}))
    with ExitStack() as stack:
        url = f"http{'s' if settings.admin.tls_key else ''}://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        # It closes its listener as it ends, which takes too long to wait for.
        stack.callback(setattr, server, "should_exit", True)
        while not server.started:
            assert thread.is_alive()
            time.sleep(0.005)
        panel = RunningPanel(settings, url, server.config.app, stack)
        if with_users:
            panel.add_users()
        yield panel


@pytest.fixture(scope="module", autouse=True)
def shipped_sites_are_read_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            web, "load_site", lambda folder: (shipped_site if is_shipped(folder) else load_site)(folder)
        )
        yield


@pytest.fixture(scope="session")
def run_panel():
    """For other settings or a wider scope: `with run_panel(settings) as panel`."""
    return running


@pytest.fixture
def panel(settings):
    with running(settings) as panel:
        yield panel


@pytest.fixture(scope="module")
def browser(require):
    """It lasts one module, since Playwright's event loop keeps `asyncio.run` out of this thread."""
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    require(chromium, "chromium is not installed; run `apt-get install chromium`")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def page(browser, panel):
    """Logged in as admin, for `page.goto("/calls")`. A script error or a policy breach fails the test."""
    context = browser.new_context(base_url=panel.url, viewport={"width": 1280, "height": 900})
    cookie = sessions.start_session(panel.database, "admin")
    context.add_cookies([{"name": "wardphone", "value": cookie, "url": panel.url}])
    page, faults = context.new_page(), []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    yield page
    context.close()
    assert not faults
