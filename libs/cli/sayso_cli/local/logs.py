"""One log file for each process."""

import json
import os
import shutil
from pathlib import Path
from typing import BinaryIO

MAX_BYTES = 20 * 2**20
TAIL_LINES = 20


class Log:
    def __init__(self, folder: Path, name: str) -> None:
        self.path = folder / f"{name}.log"
        self._start = 0

    def open(self) -> BinaryIO:
        """For a process that is about to start."""
        self.path.parent.mkdir(mode=0o700, exist_ok=True)
        file = self.path.open("ab")
        self._start = file.tell()
        return file

    def tail(self) -> str:
        """The last lines that the latest process wrote."""
        with self.path.open("rb") as file:
            file.seek(max(self._start, self.path.stat().st_size - 2**16))
            lines = file.read().decode(errors="replace").splitlines()
        return "\n".join(f"  {line}" for line in "\n".join(map(readable, lines)).splitlines()[-TAIL_LINES:])

    def rotate(self) -> None:
        """By copying, since the process keeps its file open."""
        if self.path.exists() and self.path.stat().st_size > MAX_BYTES:
            shutil.copy(self.path, self.path.with_suffix(".log.1"))
            os.truncate(self.path, 0)
            self._start = 0


def readable(line: str) -> str:
    """A JSON line as plain text, so that a traceback in it gets its line breaks back."""
    try:
        return " ".join(f"{key}={value}" for key, value in json.loads(line).items())
    except (ValueError, AttributeError):
        return line
