models:
  - name: fct_ais_days
    description: One row per day with AIS reports, and what cleaning found in them.
    columns:
      - {name: day, description: The site's day., data_tests: [unique, not_null]}
      - {name: reports, description: "Position reports loaded, the sum of the next five columns."}
      - {name: kept_reports, description: Reports that the tracks are made of.}
      - name: duplicate_reports
        description: Reports replaced by a newer row for the same ship and time.
      - {name: jump_reports, description: Stray positions that the ship cannot have reached.}
      - name: second_ship_reports
        description: Reports left out because a ship that is heard more often has the same MMSI.
      - {name: non_ship_reports, description: Reports of coast stations and aids to navigation.}
      - {name: ships, description: MMSIs with a report that was kept.}
      - {name: shared_mmsis, description: MMSIs that two or more ships used at once.}
      - name: gaps
        description: >
          Silences longer than max_gap_minutes that ended on this day, and broke a track. One that
          began well before the day is not counted.
      - {name: track_minutes, description: "Rows of the tracks, one per ship and minute."}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}
