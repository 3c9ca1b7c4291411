"""`quayline ui`: the Dagster UI, its daemon and the MLflow UI, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import sysconfig
import time
from contextlib import suppress
from pathlib import Path

from dagster_project.definitions import build_definitions
from dagster_project.instance import dagster_home, open_instance
from quayline.errors import QuaylineError
from quayline.site import Site
from quayline.tracking import Tracking

HOST = "127.0.0.1"
STOP_SECONDS = 20
WORKSPACE = """\
load_from:
  - python_module:
      module_name: dagster_project.code_location
      location_name: quayline
"""


Address = tuple[str, int]


def _is_listening(address: Address) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(address) == 0


def _check_free(address: Address, remedy: str) -> None:
    host, port = address
    try:
        socket.create_server(address).close()
    except OverflowError:
        raise QuaylineError(f"There is no port {port}. {remedy}") from None
    except OSError:
        raise QuaylineError(f"Port {port} is not free on {host}. {remedy}") from None


def serve(site: Site, port: int) -> None:
    """Run the servers until this process is told to stop, or one of them ends."""
    tracking = Tracking(site, is_server=True)
    addresses = {"Dagster": (HOST, port), "MLflow": (tracking.host, site.settings.site.mlflow_port)}
    _check_free(addresses["Dagster"], "Choose another with --port.")
    _check_free(addresses["MLflow"], "Set `mlflow_port` under [site] in quayline.toml.")
    print("Starting...", flush=True)
    # Whatever is wrong with the definitions is said here, and not in a log.
    build_definitions(site)
    open_instance(site).dispose()
    tracking.client.search_experiments(max_results=1)
    workspace = dagster_home(site) / "workspace.yaml"
    workspace.write_text(WORKSPACE)

    scripts = Path(sysconfig.get_path("scripts"))
    commands: dict[str, list[str | Path]] = {
        "Dagster": [scripts / "dagster", "dev", "--workspace", workspace],
        "MLflow": [
            *(sys.executable, "-m", "mlflow", "server", "--workers", "1", "--no-serve-artifacts"),
            *(
                "--backend-store-uri",
                tracking.uri,
                "--default-artifact-root",
                tracking.artifacts_uri,
            ),
        ],
    }
    for name, (host, number) in addresses.items():
        commands[name] += ["--host", host, "--port", str(number)]
    if site.settings.cluster:
        commands["MLflow"] += ["--allowed-hosts", tracking.url.removeprefix("http://")]
        commands["Worker"] = [scripts / "quayline", "worker", site.root, "--main"]
    environment = os.environ | {
        "QUAYLINE_SITE": str(site.root),
        "DAGSTER_HOME": str(dagster_home(site)),
        "PATH": f"{scripts}{os.pathsep}{os.environ.get('PATH', '')}",
        # MLflow's job runners serve its language-model features, and take a process each.
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    logs = {name: site.work / f"{name.lower()}.log" for name in commands}
    servers = {}
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.default_int_handler)
    try:
        for name, command in commands.items():
            with logs[name].open("w") as log:
                servers[name] = subprocess.Popen(
                    command,
                    # In the user's folder, a models.py would hide our package.
                    cwd=dagster_home(site),
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
        _watch(servers, addresses, logs)
    except KeyboardInterrupt:
        print("Stopping...", flush=True)
    finally:
        _stop(list(servers.values()))


def _watch(
    servers: dict[str, subprocess.Popen], addresses: dict[str, Address], logs: dict[str, Path]
) -> None:
    starting = set(addresses)
    while True:
        for name, server in servers.items():
            if server.poll() is not None:
                raise QuaylineError(f"{name} stopped. Its log is {logs[name]}")
            if name in starting and _is_listening(addresses[name]):
                starting.remove(name)
                print("{}: http://{}:{}".format(name, *addresses[name]), flush=True)
                if not starting:
                    print("The nightly schedule and the inbox sensor run until Ctrl-C.", flush=True)
        time.sleep(0.5)


def _stop(servers: list[subprocess.Popen]) -> None:
    for server in servers:
        server.send_signal(signal.SIGINT)
    for server in servers:
        with suppress(subprocess.TimeoutExpired, KeyboardInterrupt):
            server.wait(STOP_SECONDS)
        # Each server leads a group of its own, in which no worker may outlive it.
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
