"""The console on a pseudo-terminal, timed from a key to the first thing that it draws."""
from __future__ import annotations

import os
import pty
import select
import subprocess
import time
from typing import Any

QUIET_SECONDS = 0.05


class Console:
    def __init__(self, command: list[Any]) -> None:
        self.terminal, theirs = pty.openpty()
        env = {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "COLUMNS": "120", "LINES": "40"}
        began = time.monotonic()
        self.process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=env)
        os.close(theirs)
        self.wait_for_hints()
        self.first_screen_ms = (time.monotonic() - began) * 1000
        self.wait_for_quiet()

    def wait_for_hints(self) -> None:
        drawn = b""
        while b"quit" not in drawn:
            drawn += os.read(self.terminal, 65536)

    def wait_for_quiet(self) -> None:
        while select.select([self.terminal], [], [], QUIET_SECONDS)[0]:
            os.read(self.terminal, 65536)

    def press_ms(self, key: str) -> float:
        """Until the page or its progress shows. Ctrl-L follows, so that every key ends with the hints drawn."""
        began = time.monotonic()
        os.write(self.terminal, key.encode() + b"\x0c")
        select.select([self.terminal], [], [])
        ms = (time.monotonic() - began) * 1000
        self.wait_for_hints()
        self.wait_for_quiet()
        return ms

    def __enter__(self) -> Console:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()
        os.close(self.terminal)
