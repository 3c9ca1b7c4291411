models:
  - name: stg_edi
    description: One row per event or line of a manifest in any loaded delivery.

  - name: stg_containers
    description: One row per box and arrival, the newest that any loaded delivery holds.
