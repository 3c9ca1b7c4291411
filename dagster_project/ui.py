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

from dagster_project.instance import dagster_home, open_instance
from quayline.dbt_project import DbtProject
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


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def _check_free(port: int, remedy: str) -> None:
    try:
        socket.create_server((HOST, port)).close()
    except OverflowError:
        raise QuaylineError(f"There is no port {port}. {remedy}") from None
    except OSError:
        raise QuaylineError(f"Port {port} is not free. {remedy}") from None


def serve(site: Site, port: int) -> None:
    """Run the servers until this process is told to stop, or one of them ends."""
    ports = {"Dagster": port, "MLflow": site.settings.site.mlflow_port}
    _check_free(ports["Dagster"], "Choose another with --port.")
    _check_free(ports["MLflow"], "Set `mlflow_port` under [site] in quayline.toml.")
    print("Starting...", flush=True)
    DbtProject(site).prepare()
    open_instance(site).dispose()
    tracking = Tracking(site)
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
                    [*command, "--host", HOST, "--port", str(ports[name])],
                    # In the user's folder, a models.py would hide our package.
                    cwd=dagster_home(site),
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
        _watch(servers, ports, logs)
    except KeyboardInterrupt:
        print("Stopping...", flush=True)
    finally:
        _stop(list(servers.values()))


def _watch(
    servers: dict[str, subprocess.Popen], ports: dict[str, int], logs: dict[str, Path]
) -> None:
    starting = set(servers)
    while True:
        for name, server in servers.items():
            if server.poll() is not None:
                raise QuaylineError(f"{name} stopped. Its log is {logs[name]}")
            if name in starting and _is_listening(ports[name]):
                starting.remove(name)
                print(f"{name}: http://{HOST}:{ports[name]}", flush=True)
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
