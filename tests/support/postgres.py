"""A throwaway PostgreSQL server."""

import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

from tests.support.programs import free_port, need


class Postgres:
    def __init__(self, port):
        self.address = f"sayso@127.0.0.1:{port}"

    def create(self, *suffixes):
        """Make empty databases that share a new prefix, and return the prefix as a URL."""
        prefix = f"t{secrets.token_hex(4)}_"
        with psycopg.connect(f"postgresql://{self.address}/postgres", autocommit=True) as connection:
            for suffix in suffixes:
                connection.execute(f"CREATE DATABASE {prefix}{suffix}")
        return f"postgresql+psycopg://{self.address}/{prefix}"


@contextmanager
def running_postgres(fsync=False):
    programs = Path(need("initdb")).parent
    folder, port = tempfile.mkdtemp(prefix="sayso-pg-"), free_port()
    user = "nobody" if os.geteuid() == 0 else None  # PostgreSQL will not run as root.
    if user:
        shutil.chown(folder, user)

    def run(program, *arguments):
        command = [programs / program, "-D", f"{folder}/data", *arguments]
        subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

    run("initdb", "-U", "sayso", "--auth=trust", "--no-sync", "-E", "UTF8", "--locale=C")
    options = f"-p {port} -k {folder} -c listen_addresses=127.0.0.1 -c fsync={fsync} -c max_connections=300"
    run("pg_ctl", "-w", "-l", f"{folder}/log", "-o", options, "start")
    try:
        yield Postgres(port)
    finally:
        run("pg_ctl", "-m", "immediate", "stop")
        shutil.rmtree(folder)
