"""Servers that tests start on loopback."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.request import ProxyHandler, Request, build_opener


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def fetch(port, path, body=None):
    data = body and json.dumps(body).encode()
    request = Request(f"http://127.0.0.1:{port}{path}", data, {"Content-Type": "application/json"})
    with build_opener(ProxyHandler({})).open(request, timeout=60) as response:
        return response.read().decode()


@contextmanager
def server(command, waits_for=(), **options):
    process = subprocess.Popen(list(map(str, command)), start_new_session=True, **options)
    try:
        deadline = time.monotonic() + 240
        for port, path in waits_for:
            while True:
                assert process.poll() is None and time.monotonic() < deadline
                with suppress(OSError):
                    fetch(port, path)
                    break
                time.sleep(0.5)
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait(60)
