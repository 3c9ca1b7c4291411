models:
  - name: crane_features
    description: >
      One row per crane and distinct sample, in no order. A replay leaves out samples with a later
      `updated_at`. Written as Parquet for the fit.
