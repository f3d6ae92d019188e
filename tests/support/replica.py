"""One more process of a service, on a running stack's databases."""

import copy
import subprocess
from contextlib import contextmanager
from dataclasses import replace

import grpc

from tests.support.programs import free_port


@contextmanager
def replica(stack, name):
    """Yields the stack as `rpc` needs it to reach that replica."""
    address, spec, view = f"127.0.0.1:{free_port()}", stack.specs[name], copy.copy(stack)
    view.specs = stack.specs | {name: replace(spec, env=spec.env | {"SAYSO_GRPC_ADDRESS": address})}
    process = subprocess.Popen(spec.argv, env=view.specs[name].env, stderr=subprocess.DEVNULL)
    try:
        with grpc.insecure_channel(address, [("grpc.max_reconnect_backoff_ms", 200)]) as channel:
            grpc.channel_ready_future(channel).result(120)
        yield view
    finally:
        process.terminate()
        process.wait(20)
