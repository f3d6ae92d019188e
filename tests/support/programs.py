"""Finds the outside programs that some tests need."""

import glob
import os
import shutil
import socket
import time

import pytest

OTHER_NAMES = {"chromium": ["chromium-browser", "google-chrome"], "redis-server": ["valkey-server"]}


def need(name):
    """The program's path. Without it, the test is skipped."""
    # Debian keeps PostgreSQL's server programs off PATH.
    path = os.pathsep.join([*sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True), os.environ["PATH"]])
    for candidate in [name, *OTHER_NAMES.get(name, [])]:
        if found := shutil.which(candidate, path=path):
            return found
    pytest.skip(f"needs the program {name}")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def eventually(probe, timeout=30):
    """Poll until `probe` returns something true, and return that."""
    deadline = time.monotonic() + timeout
    while not (found := probe()):
        assert time.monotonic() < deadline, f"still not so after {timeout} s"
        time.sleep(0.05)
    return found
