"""All of Quayline's input and output, free of Dagster."""

import atexit
import gc
import os
from pathlib import Path

# Nothing leaves the machine. These libraries read their switches when first imported, and
# child processes inherit them.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "DAGSTER_DISABLE_TELEMETRY": "1",
    "GX_ANALYTICS_ENABLED": "false",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_DISABLE_AGENT_HINT": "true",
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
}.items():
    os.environ.setdefault(_name, _value)

# numba would keep its compiled kernels inside the package.
_caches = Path(os.environ.get("XDG_CACHE_HOME") or Path("~/.cache").expanduser())
os.environ.setdefault("NUMBA_CACHE_DIR", str(_caches / "quayline" / "numba"))

# Dagster, dbt and MLflow import millions of objects that live until the end. Looking among them
# for garbage, as they arrive and again on the way out, took a third of a short command's time.
gc.set_threshold(50_000)
atexit.register(gc.freeze)
