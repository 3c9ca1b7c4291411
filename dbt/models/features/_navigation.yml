models:
  - name: stg_vessels
    description: The register's newest row for each ship.

  - name: fleet_features
    description: >
      What the site knows of ships beyond AIS: a row for each ship in the register, oldest first, and
      one for each ship that has berthed at a terminal. Written as Parquet for estimating emissions.
