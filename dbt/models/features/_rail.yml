models:
  - name: rail_features
    description: >
      One row per train run and moment: before its departure, at each report short of the station
      that is forecast, and now if it is still awaited. Written as Parquet for training and scoring.
    data_tests:
      - holds:
          name: arrivals_follow_their_forecast
          arguments:
            condition: made_at <= as_of and coalesce(known_at between made_at and as_of, true)

  - name: rail_incidents_features
    description: One row per incident, whose minutes are known once they have passed.
