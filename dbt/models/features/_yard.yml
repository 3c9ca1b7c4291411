models:
  - name: yard_features
    description: One row per visit of a full import box that is announced, here or gone, but not lost.
    columns:
      - name: visit_id
        data_tests: [unique, not_null]
  - name: yard_position_features
    description: >
      One row per box that stands in the yard by its last known position, with its open visit if
      it has one.
