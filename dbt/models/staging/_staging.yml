models:
  - name: stg_vessel_calls
    description: One row per key, the newest that any loaded delivery holds.
    columns:
      - name: call_id
        data_tests: [unique, not_null]

  - name: stg_run
    description: One row, with the moment that every later table describes and the site's settings.
