models:
  - name: dwell_features
    description: >
      One row per full import box that is announced, in the yard or gone, with the time of each step
      that it has taken. Lost boxes are left out. Written as Parquet for training and scoring.
    data_tests:
      - holds:
          name: no_dwell_step_lies_ahead
          arguments:
            condition: >
              coalesce(greatest(in_at, customs_released_at, pickup_advised_at, out_at) <= as_of, true)
