"""A window of Chromium or of Firefox on a file, with one set of real keys and mouse for both."""

from __future__ import annotations

import contextlib
import itertools
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import websocket

WIDTH, HEIGHT = 1280, 720
_PATIENCE_S = 60
_KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Backspace": "\ue003", "End": "\ue010"}


def eventually(look: Callable[[], object], is_right: Callable[[object], object] = bool):
    deadline = time.monotonic() + _PATIENCE_S
    while not is_right(seen := look()):
        assert time.monotonic() < deadline, seen
        time.sleep(0.1)
    return seen


class ChromiumWindow:
    def __init__(self, page) -> None:
        self._page = page
        page.set_viewport_size({"width": WIDTH, "height": HEIGHT})

    def load(self, address: str) -> None:
        self._page.goto("about:blank")
        self._page.goto(address)

    def run(self, function: str, argument: object = None):
        return self._page.evaluate(function, argument)

    def press(self, *keys: str) -> None:
        for key in keys:
            self._page.keyboard.press(key)

    def drag(self, *places: tuple[float, float]) -> None:
        """With one place, a click."""
        self._page.mouse.move(*places[0], steps=3)
        self._page.wait_for_timeout(150)
        self._page.mouse.down()
        for place in places[1:]:
            self._page.mouse.move(*place, steps=5)
        self._page.mouse.up()

    def downloaded(self, cause: Callable[[], None]) -> str:
        with self._page.expect_download() as saving:
            cause()
        return saving.value.path().read_text()


class FirefoxWindow:
    """Through WebDriver BiDi, since Playwright drives only its own build of Firefox."""

    def __init__(self, socket: websocket.WebSocket, downloads: Path) -> None:
        self._socket, self._downloads, self._ids = socket, downloads, itertools.count()
        self.errors: list[str] = []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]
        size = {"width": WIDTH, "height": HEIGHT}
        self._send("browsingContext.setViewport", context=self._context, viewport=size)

    def _send(self, method: str, **params: object) -> dict:
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv())).get("id") != number:
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def _perform(self, kind: str, actions: list[dict]) -> None:
        source = {"type": kind, "id": kind, "actions": actions}
        self._send("input.performActions", context=self._context, actions=[source])

    def load(self, address: str) -> None:
        for each in ("about:blank", address):
            self._send("browsingContext.navigate", context=self._context, url=each, wait="complete")

    def run(self, function: str, argument: object = None):
        expression = f"JSON.stringify(({function})({json.dumps(argument)}) ?? null)"
        target = {"context": self._context}
        answer = self._send("script.evaluate", expression=expression, target=target, awaitPromise=False)
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def press(self, *keys: str) -> None:
        strokes = itertools.product(keys, ("keyDown", "keyUp"))
        self._perform("key", [{"type": kind, "value": _KEYS.get(key, key)} for key, kind in strokes])

    def drag(self, *places: tuple[float, float]) -> None:
        first, *rest = (
            {"type": "pointerMove", "x": round(x), "y": round(y), "duration": 80} for x, y in places
        )
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        self._perform("pointer", [first, {"type": "pause", "duration": 150}, down, *rest, up])

    def downloaded(self, cause: Callable[[], None]) -> str:
        cause()
        # Firefox first writes under a random name of eight characters.
        (path,) = eventually(lambda: [each for each in self._downloads.glob("*.svg") if len(each.stem) > 8])
        text = eventually(path.read_text, lambda text: text.endswith("</svg>"))
        path.unlink()
        return text


@contextlib.contextmanager
def firefox() -> Iterator[FirefoxWindow]:
    """It can look up no host. An error of the page fails the check."""
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        sys.exit("This check needs Firefox on PATH. On Debian: apt-get install firefox-esr")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        preferences = {
            "network.dns.disabled": True,
            "browser.download.folderList": 2,
            "browser.download.dir": profile,
            "browser.download.alwaysOpenPanel": False,
            "browser.download.viewableInternally.enabledTypes": "",
        }
        lines = (
            f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in preferences.items()
        )
        Path(profile, "user.js").write_text("\n".join(lines))
        command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port=0"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
            try:
                described = Path(profile, "WebDriverBiDiServer.json")
                port = json.loads(eventually(lambda: described.exists() and described.read_text()))["ws_port"]
                address = f"ws://127.0.0.1:{port}/session"
                socket = websocket.create_connection(
                    address, _PATIENCE_S, suppress_origin=True, http_no_proxy=["127.0.0.1"]
                )
                with contextlib.closing(socket):
                    window = FirefoxWindow(socket, Path(profile))
                    yield window
                assert not window.errors, window.errors
            finally:
                process.terminate()
