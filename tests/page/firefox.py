"""A system's own Firefox, driven by Marionette. Playwright drives only its own build."""

import json
import socket
import subprocess
import time
from contextlib import contextmanager

PREFERENCES = {
    "marionette.port": 0,  # any free one, which it writes into the profile
    "network.dns.disabled": True,
    "ui.prefersReducedMotion": 1,
}
ELEMENT = "element-6066-11e4-a52e-4f735466cecf"  # WebDriver's key for an element's id
PATIENCE_SECONDS = 120


class Firefox:
    """A message is its length, a colon, and JSON."""

    def __init__(self, stream):
        self.stream = stream
        self.receive()  # the greeting
        self.send("NewSession")

    def receive(self):
        length = b""
        while (byte := self.stream.read(1)).isdigit():
            length += byte
        return json.loads(self.stream.read(int(length)))

    def send(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        assert error is None, error
        return result.get("value")

    def evaluate(self, expression):
        """Its value, once the page has drawn."""
        script = f"requestAnimationFrame(() => setTimeout(() => arguments[0]({expression})))"
        return self.send("ExecuteAsyncScript", script=script, args=[])

    def click(self, selector):
        element = self.send("FindElement", using="css selector", value=selector)
        self.send("ElementClick", id=element[ELEMENT])


@contextmanager
def started(program, profile):
    profile.mkdir()
    lines = (f'user_pref("{name}", {json.dumps(value)});' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    port, deadline = profile / "MarionetteActivePort", time.monotonic() + PATIENCE_SECONDS
    with subprocess.Popen(command) as process:
        try:
            while not (port.exists() and port.read_text()):
                assert process.poll() is None, "Firefox ended before it listened."
                assert time.monotonic() < deadline, "Firefox did not start in time."
                time.sleep(0.1)
            address = "127.0.0.1", int(port.read_text())
            with (
                socket.create_connection(address, PATIENCE_SECONDS) as link,
                link.makefile("rwb") as stream,
            ):
                yield Firefox(stream)
        finally:
            process.terminate()
