models:
  - name: stg_yard_positions
    description: One row per box, with the last position known at the run's moment.
