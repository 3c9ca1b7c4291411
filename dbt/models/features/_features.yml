models:
  - name: handling_features
    description: >
      One row per call that has berthed or is planned. `made_at` is when its forecast is made and
      `known_at` when its outcomes became known. Written as Parquet for training and scoring.
    data_tests:
      - holds:
          name: outcomes_follow_their_forecast
          arguments:
            condition: made_at <= as_of and coalesce(known_at between made_at and as_of, true)
