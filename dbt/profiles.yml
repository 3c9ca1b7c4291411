quayline:
  target: site
  outputs:
    site:
      type: duckdb
      path: ../working.duckdb
      threads: 1
      config_options:
        autoinstall_known_extensions: false
      settings:
        # Local days are always asked for by name, so the machine's zone must not show through.
        TimeZone: UTC
