models:
  - name: fct_vessel_states
    description: >
      One row per vessel and minute, for the data's last `state_days` days. Statuses are AIS codes:
      0 under way, 1 at anchor, 5 moored.
    columns:
      - {name: mmsi, description: &mmsi The ship's number in AIS.}
      - {name: minute_at, description: The minute.}
      - {name: latitude, description: "Degrees north, interpolated between reports."}
      - {name: longitude, description: "Degrees east, interpolated between reports."}
      - {name: speed_knots, description: "Speed over the minute before, from positions."}
      - {name: rotation_deg, description: "Change of direction in that minute, positive to starboard."}
      - name: pattern
        description: still, manoeuvring, slow, cruising, fast or turning, by the method that won.
      - {name: crbm_pattern, description: "The same by the CRBM and k-means; null until trained."}
      - {name: reported_status, description: The status that the ship last gave; null if none.}
      - {name: inferred_status, description: "0, 1 or 5, from the ship's motion alone."}
      - {name: status_confidence, description: "The chance of inferred_status, from 0 to 1."}
      - {name: is_status_contradicted, description: Whether the motion contradicts reported_status.}
      - name: status
        description: reported_status, or inferred_status where that is missing or contradicted.
      - {name: model_version, description: The version of the model; null where rules stood in.}

  - name: fct_pattern_grid
    description: >
      One row per pattern and cell of 0.005 degrees (556 m from south to north), over the minutes of
      fct_vessel_states.
    columns:
      - {name: latitude, description: Of the cell's centre.}
      - {name: longitude, description: Of the cell's centre.}
      - {name: pattern, description: The pattern's name.}
      - {name: minutes, description: Ship minutes in the cell with this pattern.}
      - {name: ships, description: The distinct ships among them.}
      - {name: share, description: "Their share of the cell's minutes, from 0 to 1."}
      - {name: crbm_minutes, description: Ship minutes in the cell with this crbm_pattern.}

  - name: fct_port_calls
    description: One row per visit to the port, seen in AIS, with a stay at anchor or at a berth.
    data_tests:
      - holds:
          name: a_call_keeps_the_order_of_its_events
          arguments:
            condition: >
              arrived_at <= least(anchored_at, berthed_at)
              and coalesce(berthed_at < unberthed_at, true)
    columns:
      - name: port_call_id
        description: The MMSI and the minute of arrival in UTC. It changes if the port limit does.
        data_tests: [unique]
      - {name: mmsi, description: *mmsi}
      - {name: imo, description: &imo The IMO number that the ship last gave.}
      - {name: vessel_name, description: &name The name that the ship last gave.}
      - name: state
        description: >
          departed; in_port if it was there when the data ends; lost if it fell silent during a stay
          for more than a day.
      - {name: is_open, description: Whether the state is in_port. Its hours are then those so far.}
      - {name: arrival_day, description: The site's day of arrived_at.}
      - {name: arrived_at, description: When the ship was first seen within the port limit.}
      - {name: anchored_at, description: The start of its first stay at anchor; null if none.}
      - {name: berthed_at, description: The start of its first stay at a berth; null if none.}
      - {name: unberthed_at, description: The end of its last one; null until it is known to be over.}
      - {name: departed_at, description: When it left the port; null unless departed.}
      - {name: last_seen_at, description: The end of its last minute within the port limit.}
      - {name: anchorage, description: The zone of its first stay at anchor; null if in none.}
      - {name: berth, description: The zone of its first stay at a berth; null if in none.}
      - {name: anchor_hours, description: "Hours at anchor, over all its stays."}
      - {name: wait_hours, description: Those of them before the first berth; null with no berth.}
      - {name: berth_hours, description: "Hours at berths, over all its stays."}
      - {name: port_hours, description: Hours from arrival to departure; null unless departed.}
      - {name: shifts, description: Stays at a berth after the first.}
      - name: route
        description: Its way in, as in dim_routes; null if on none, or older than the last 2,000 calls.
      - {name: call_id, description: Its first call in fct_call_timelines; null if none.}
      - name: warning_times_unseen
        description: Whether a stay began or ended unheard, so that its hours are too few.
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_port_stays
    description: One row per stay of a port call, at anchor or at a berth.
    columns:
      - {name: port_call_id, description: The call in fct_port_calls.}
      - {name: mmsi, description: *mmsi}
      - {name: kind, description: "anchorage or berth: the zone's kind, else judged by the swing."}
      - {name: zone, description: Its zone in dim_zones; null if in none.}
      - {name: started_at, description: The first minute below 0.2 knots.}
      - {name: ended_at, description: "The first minute above 0.5 knots, or unheard; null if open."}
      - {name: hours, description: "Its length, so far if open."}
      - {name: is_open, description: Whether it was going on when the data ends.}
      - {name: is_start_seen, description: Whether the ship was heard as it came.}
      - {name: is_end_seen, description: Whether the ship was heard as it went.}
      - {name: latitude, description: Of the ship's mean position.}
      - {name: longitude, description: Of the ship's mean position.}
      - {name: spread_m, description: The standard deviation of its position.}
      - {name: swing_deg, description: The standard deviation of its heading; null if it gave none.}

  - name: fct_emissions
    description: >
      One row per vessel, hour and phase, and two where the ship crossed the port limit. All are
      estimates. What could not be estimated is null, and a sum leaves it out.
    data_tests:
      - holds:
          name: an_unknown_emission_has_its_reason
          arguments:
            condition: (co2_kg is null) = (not_estimated is not null)
    columns:
      - {name: mmsi, description: *mmsi}
      - {name: hour_at, description: The start of the hour.}
      - {name: day, description: The site's day of that hour.}
      - {name: phase, description: "berth, anchor, manoeuvring or sea."}
      - {name: is_in_port, description: Whether the ship was within the port limit.}
      - {name: minutes, description: Minutes of the hour in this phase.}
      - {name: main_engine_kwh, description: Work of the main engine; zero at berth and at anchor.}
      - {name: auxiliary_kwh, description: Work of the auxiliary engines.}
      - {name: boiler_kwh, description: Work of the boilers.}
      - {name: fuel_kg, description: Fuel burned by all three.}
      - {name: co2_kg, description: Carbon dioxide.}
      - {name: nox_kg, description: Nitrogen oxides; null for LNG and methanol.}
      - {name: so2_kg, description: Sulphur dioxide; null for LNG and methanol.}
      - {name: pm10_kg, description: Particles up to 10 micrometres; null for LNG and methanol.}
      - {name: pm25_kg, description: Those of them up to 2.5 micrometres.}
      - name: particulars
        description: &particulars >
          registered if the register gave the ship's type, size, engine, year and fuel;
          partly_registered if it gave some; else estimated.
      - {name: not_estimated, description: Why fuel and CO2 are null; null if they are not.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: dim_vessels
    description: One row per ship heard in AIS, with its type and what its emissions rest on.
    columns:
      - {name: mmsi, description: *mmsi}
      - {name: imo, description: *imo}
      - {name: vessel_name, description: *name}
      - {name: length_m, description: "As the ship gave it, else from the terminal's log."}
      - name: reported_type
        description: >
          Its AIS type as cargo, tanker, passenger, tug, fishing, pleasure, high_speed, service or
          other; null if it gave none.
      - name: inferred_type
        description: >
          The type that its motion in fct_vessel_states suggests. Null if it hardly moved, or if too
          few ships give their type to learn from.
      - {name: type_confidence, description: "The chance of inferred_type, from 0 to 1."}
      - {name: ship_type, description: "reported_type, else inferred_type."}
      - {name: emission_type, description: "The type that emissions assume, such as container."}
      - name: emission_type_source
        description: register, terminal_call, ais, or assumed for a cargo ship taken as a container ship.
      - {name: teu_capacity, description: &given "From the register, else typical of its size."}
      - {name: main_engine_kw, description: *given}
      - {name: design_speed_knots, description: *given}
      - {name: design_draught_m, description: *given}
      - {name: built_year, description: "From the register, else 2010."}
      - {name: fuel, description: "HFO, MDO, LNG, methanol or other; if unregistered, `default_fuel`."}
      - {name: particulars, description: *particulars}
      - {name: not_estimated, description: Why none of its emissions can be estimated; else null.}

  - name: dim_routes
    description: One row per way into the port, from the limit to the first berth.
    columns:
      - {name: route, description: "Its name, by where it comes from, such as from_southeast."}
      - {name: calls, description: The rows of fct_port_calls that took it.}
      - {name: line_wkt, description: "Its centre line as well-known text, longitude first."}
      - {name: width_m, description: An approach farther from the line than this on average is not on it.}
      - {name: model_version, description: '{{ doc("model_version") }}'}

  - name: dim_zones
    description: One row per zone that the port calls rest on.
    columns:
      - {name: zone, description: Its name.}
      - {name: kind, description: "berth, anchorage, or port for the port limit."}
      - {name: is_proposed, description: Whether it was derived from stops for want of zones.geojson.}
      - {name: outline_wkt, description: "Its outline as well-known text, longitude first."}
