models:
  - name: fct_vessel_calls
    description: One row per call of a ship, whether planned, at berth, departed, cancelled or lost.
    columns:
      - name: call_id
        description: The log's id or, where it has none, terminal, ship and berthing time.
        data_tests: [unique, not_null]
      - name: state
        description: >
          planned, at_berth, departed, cancelled, or lost: a plan that never berthed or a ship
          that never left, past the age that the settings allow.
      - {name: terminal, description: The terminal's name or code.}
      - {name: berth, description: The berth within the terminal.}
      - {name: vessel_name, description: The ship's name.}
      - {name: imo, description: The ship's IMO number.}
      - {name: mmsi, description: The ship's radio identity.}
      - {name: call_sign, description: The ship's call sign.}
      - {name: carrier, description: The shipping line.}
      - {name: service, description: The liner service or route.}
      - {name: length_m, description: The ship's length overall.}
      - {name: gross_tonnage, description: The ship's gross tonnage.}
      - {name: berthing_day, description: "The site's local day of berthing, actual or else planned."}
      - {name: planned_berthing_at, description: The latest planned berthing.}
      - {name: berthed_at, description: When the ship berthed; null until it has.}
      - {name: work_started_at, description: "When the cranes began, by the log or else crane_moves."}
      - {name: work_ended_at, description: "When the cranes finished, by the log or else crane_moves."}
      - {name: planned_unberthing_at, description: The latest planned departure.}
      - {name: unberthed_at, description: When the ship left; null until it has.}
      - {name: discharge_moves, description: Boxes taken off.}
      - {name: load_moves, description: Boxes put on.}
      - {name: restow_moves, description: Moves of boxes that stay with the ship.}
      - name: moves
        description: Discharge, load and restow moves, else the log's total, else those in crane_moves.
      - {name: teu, description: The exchange in twenty-foot equivalent units.}
      - {name: cargo_tonnes, description: The weight of the exchange.}
      - {name: hatch_covers, description: Hatch covers lifted.}
      - {name: cranes_planned, description: Cranes that the plan gave the ship.}
      - {name: berth_hours, description: Hours from berthing to departure.}
      - {name: handling_hours, description: Hours from the start of work to its end.}
      - {name: crane_hours, description: "Hours worked, summed over the ship's cranes."}
      - {name: cranes_used, description: The cranes in crane_moves; null until the work is over.}
      - {name: crane_intensity, description: "Cranes at work on average: crane_hours over handling_hours."}
      - {name: profile, description: The call's row in fct_call_profiles; null until it is over.}
      - {name: is_cancelled, description: Whether the log marks the call as cancelled.}
      - name: warning_times_disagree
        description: Whether the work times run backwards or lie outside the stay at the berth.
      - {name: delivery, description: The delivery in fct_ingested_files that gave this row.}

  - name: fct_call_profiles
    description: One row per k-means cluster of finished calls, with the means of its calls.
    columns:
      - name: profile
        description: From 1, the shortest stays, to 5, the longest.
        data_tests: [unique]
      - {name: calls, description: Calls with this profile.}
      - {name: share, description: "Their share of all profiled calls, from 0 to 1."}
      - {name: length_m, description: Mean length of ship.}
      - {name: moves, description: Mean moves.}
      - {name: teu, description: Mean exchange in TEU.}
      - {name: hatch_covers, description: Mean hatch covers lifted.}
      - {name: berth_hours, description: Mean hours at berth.}
      - {name: handling_hours, description: Mean hours of work.}
      - {name: crane_hours, description: Mean crane hours.}
      - name: moves_per_hour
        description: Mean vessel rate, per hour of work or, where that is unknown, at berth.
      - {name: moves_per_crane_hour, description: Mean gross crane rate.}

  - name: fct_handling_forecasts
    description: >
      One row per call, target and issue. Forecasts stay as they were issued, and gain their
      outcome when it arrives.
    data_tests:
      - one_row_per:
          name: one_forecast_per_call_target_and_issue
          arguments:
            columns: [call_id, target, made_at]
      - holds:
          name: a_forecast_lies_in_its_range
          arguments:
            condition: coalesce(0 < p10 and p10 <= forecast and forecast <= p90, false)
    columns:
      - {name: call_id, description: The call in fct_vessel_calls.}
      - {name: target, description: "berth_hours, handling_hours or crane_hours."}
      - {name: made_at, description: When the forecast was issued.}
      - name: is_latest
        description: Whether this is the last issue for its call and target, even if the call is over.
      - name: is_current
        description: Whether this is the last issue for an open call, with its outcome still unknown.
      - name: forecast
        description: Hours for the whole call, including those already spent.
      - {name: p10, description: '{{ doc("p10") }}'}
      - {name: p90, description: '{{ doc("p90") }}'}
      - {name: actual, description: The hours that it took; null until known.}
      - {name: error_hours, description: Forecast less actual.}
      - {name: state, description: "The call's state at the issue: planned or at_berth."}
      - {name: call_state, description: The call's state now; null if its rows were withdrawn.}
      - {name: terminal, description: The call's terminal as now known.}
      - {name: berth, description: The call's berth as now known.}
      - {name: vessel_name, description: The ship's name.}
      - {name: berthing_at, description: "The berthing as now known, actual or else planned."}
      - {name: method, description: The method that made the forecast.}
      - {name: model_version, description: '{{ doc("model_version") }}'}
      - {name: is_replay, description: Whether it was issued later on by a run with --as-of.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}
