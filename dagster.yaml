# Read by `dagster dev` in the checkout when DAGSTER_HOME is not set.
telemetry:
  enabled: false
