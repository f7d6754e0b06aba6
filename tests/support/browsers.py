"""The system's own browsers, with none of their background networking."""

import json
import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from itertools import count

from playwright.sync_api import sync_playwright
from websockets.sync.client import connect

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--disable-site-isolation-trials",
    "--renderer-process-limit=1",
    "--disable-smooth-scrolling",
]
FIREFOX_PREFERENCES = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "dom.push.connection.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "app.normandy.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    # Fewer processes start sooner.
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtabpage.enabled": False,
    "browser.newtab.preload": False,
    "browser.startup.page": 0,
}
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Home": "\ue011"}


def _installed(name):
    path = shutil.which(name)
    assert path, f"{name} is not on PATH"
    return path


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = _installed("chromium")
        browser = playwright.chromium.launch(executable_path=path, args=CHROMIUM_FLAGS)
        yield browser
        browser.close()


class FirefoxTab:
    """Driven by WebDriver BiDi, as Playwright needs a Firefox of its own."""

    def __init__(self, socket):
        self._socket, self._serials = socket, count()
        self.problems, self.requests = [], []
        self._call("session.new", capabilities={})
        self._context = self._call("browsingContext.getTree")["contexts"][0]["context"]
        events = ["log.entryAdded", "network.beforeRequestSent"]
        self._call("session.subscribe", events=events, contexts=[self._context])

    def _call(self, method, **parameters):
        serial = next(self._serials)
        self._socket.send(json.dumps({"id": serial, "method": method, "params": parameters}))
        while (reply := json.loads(self._socket.recv(60))).get("id") != serial:
            if reply["method"] == "log.entryAdded":
                self.problems.append(reply["params"]["text"])
            else:
                self.requests.append(reply["params"]["request"]["url"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def _act(self, kind, actions):
        sources = [{"type": kind, "id": kind, "actions": actions}]
        self._call("input.performActions", context=self._context, actions=sources)

    def evaluate(self, expression):
        code = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        target = {"context": self._context}
        reply = self._call("script.evaluate", expression=code, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def open(self, address, width=1280, height=800):
        size = {"width": width, "height": height}
        self._call("browsingContext.setViewport", context=self._context, viewport=size)
        for url in ("about:blank", address):
            self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")
        self.wait("document.body.ariaBusy == 'false'")

    def wait(self, condition):
        self.evaluate(
            f"new Promise(function poll(go) {{ {condition} ? go() : setTimeout(poll, 20, go) }})"
        )

    def text(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).innerText")

    def click(self, selector):
        element = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{element}.scrollIntoView({{block: 'nearest'}})")
        box = self.evaluate(f"{element}.getBoundingClientRect()")
        middle = {"x": int(box["x"] + box["width"] / 2), "y": int(box["y"] + box["height"] / 2)}
        presses = [{"type": each, "button": 0} for each in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", **middle}, *presses])

    def press(self, *keys):
        moves = ("keyDown", "keyUp")
        self._act("key", [{"type": t, "value": KEYS.get(k, k)} for k in keys for t in moves])


@contextmanager
def firefox(profile):
    """`profile` is an empty folder. The remote agent listens on the loopback address only."""
    settings = (
        f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in FIREFOX_PREFERENCES.items()
    )
    (profile / "user.js").write_text("".join(settings))
    options = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
    with subprocess.Popen(
        [_installed("firefox-esr"), *options],
        env={**os.environ, "HOME": str(profile), "TMPDIR": str(profile)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        try:
            found = (re.search(r"ws://127\.0\.0\.1:\d+", line) for line in process.stdout)
            address = next(filter(None, found))[0]
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield FirefoxTab(socket)
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
