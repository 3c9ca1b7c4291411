models:
  - name: stg_train_stops
    description: One row per run, station and scheduled time, less stops that were since retimed.

  - name: stg_train_incidents
    description: One row per incident, with the newest minutes that any loaded delivery gives it.
    columns:
      - name: incident_id
        data_tests: [unique]
