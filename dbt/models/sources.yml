# Parquet written by Python. quayline/datasets.py has the schemas.
sources:
  - name: store
    config:
      meta:
        external_location: "read_parquet('../../store/lake/{name}/*.parquet', union_by_name = true)"
    tables:
      - name: raw_vessel_calls
      - name: deliveries
      - name: rejected_rows
      - name: model_scores
      - name: backtests
      - name: issued_forecasts

  - name: work
    config:
      meta:
        external_location: "read_parquet('../lake/{name}/*.parquet')"
    tables:
      - name: run
      - name: call_profiles
