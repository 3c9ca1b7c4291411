models:
  - name: int_call_ids
    description: One row per derived key that a later one replaced, with the call's current key.
    columns:
      - name: former_call_id
        data_tests: [unique]

  - name: int_crane_work
    description: One row per call with moves in crane_moves, as far as they had come at the run's moment.

  - name: int_vessel_calls
    description: One row per call as it stood at the run's moment, with its hours and its state.
    columns:
      - name: state
        data_tests:
          - accepted_values:
              arguments:
                values: [planned, at_berth, departed, cancelled, lost]
