quayline:
  target: site
  outputs:
    site:
      type: duckdb
      path: ../working.duckdb
      # One renders a model while the other waits for DuckDB.
      threads: 2
      config_options:
        autoinstall_known_extensions: false
      settings:
        # Local days are always asked for by name, so the machine's zone must not show through.
        TimeZone: UTC
