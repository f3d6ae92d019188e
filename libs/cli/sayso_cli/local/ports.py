"""Finding free ports, and explaining busy ones."""

import errno
import socket
from collections.abc import Sequence
from contextlib import ExitStack

from sayso_cli.errors import CommandError

LOOPBACK = "127.0.0.1"


def free_ports(names: Sequence[str], *, avoid: int) -> dict[str, int]:
    with ExitStack() as held:  # All are held at once, so that no two are the same.
        sockets = [held.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(len(names) + 1)]
        ports = [port for each in sockets if (port := each.getsockname()[1]) != avoid]
    return dict(zip(names, ports, strict=False))


def require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} is in use. Stop the program that has it (`lsof -i :{port}` names it), "
                "or choose another with --port."
            ) from None
        raise CommandError(f"Cannot listen on {host}, port {port}. Check --host and --port. {error}") from None


def local_url(host: str, port: int) -> str:
    """The URL by which this machine reaches a server that listens on `host`."""
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
