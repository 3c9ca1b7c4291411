models:
  - name: int_edi_rows
    description: >
      One row per EDI event or line of a manifest that was known at the run's moment, without
      repeats, and whether it stands or has been replaced or cancelled.

  - name: int_edi_boxes
    description: Those rows by box. What names only a bill has a row for each of the bill's boxes.

  - name: int_box_versions
    description: One row per box, or bill with no box, with a hash of all that is known of it.

  - name: int_changed_events
    description: >
      One row per box and report, from EDI and the containers feed, for the boxes whose version is
      not yet kept.

  - name: int_changed_moves
    description: One row per standing arrival or departure at this port, with the box's nth stay.

  - name: int_changed_stays
    description: One row per stay in the yard, from its moves alone.

  - name: int_changed_placings
    description: One row per report that belongs to a visit, which may be only announced.

  - name: int_box_events
    description: One row per standing event, kept until its box changes.

  - name: int_box_visits
    description: One row per visit, with what its reports tell, kept until its box changes.

  - name: int_container_visits
    description: >
      One row per yard visit as it stood at the run's moment. `due_known_at` is when its due date
      was sent.
    columns:
      - name: visit_id
        data_tests: [unique]
