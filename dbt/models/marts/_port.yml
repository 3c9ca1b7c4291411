models:
  - name: fct_call_timelines
    description: >
      One row per call in the terminal's log that is not cancelled, joined to what AIS saw of it:
      one timeline from arrival to departure.
    columns:
      - name: call_id
        description: &call The call in fct_vessel_calls.
        data_tests: [unique]
      - {name: state, description: "The call's state in the log, as in fct_vessel_calls."}
      - {name: terminal, description: &terminal The terminal's name or code.}
      - {name: berth, description: &berth "The berth, as the log names it."}
      - {name: vessel_name, description: &vessel The ship's name in the log.}
      - {name: carrier, description: &carrier The shipping line.}
      - {name: berthing_day, description: "The site's day of berthing, actual or else planned."}
      - {name: port_call_id, description: The visit in fct_port_calls; null if none matches.}
      - {name: mmsi, description: The matched ship's number in AIS.}
      - {name: matched_by, description: "imo, mmsi or name; null if unmatched."}
      - name: has_ais_cover
        description: Whether it is matched, or AIS was received on its berthing day and the day before.
      - {name: planned_berthing_at, description: &planned The latest planned berthing.}
      - name: arrived_at
        description: When AIS saw it enter the port or, after a shift, leave its last call's berth.
      - {name: anchored_at, description: The start of its first wait at anchor; null if none.}
      - {name: berthed_at, description: "When it berthed, by the log or else AIS."}
      - {name: work_started_at, description: When the cranes began.}
      - {name: work_ended_at, description: When the cranes finished.}
      - {name: unberthed_at, description: "When it left the berth, by the log or else AIS."}
      - name: departed_at
        description: When AIS saw it leave the port or, before a shift, this call's berth.
      - {name: ais_berthed_at, description: When AIS first had it at the berth.}
      - {name: ais_unberthed_at, description: When AIS saw it leave the berth.}
      - {name: wait_hours, description: "Hours at anchor before berthing, or so far; null if unmatched."}
      - {name: handling_hours, description: Hours from the start of work to its end.}
      - {name: moves, description: "The call's moves, as in fct_vessel_calls."}
      - name: co2_kg
        description: The ship's estimated CO2 within the port, so far if it is still there.
      - {name: anchor_co2_kg, description: The part of it at anchor.}
      - {name: berth_co2_kg, description: The part of it at berth.}
      - {name: co2_kg_per_box, description: co2_kg over boxes discharged and loaded; null until it left.}
      - {name: berthing_gap_hours, description: AIS's berthing less the log's.}
      - {name: unberthing_gap_hours, description: AIS's unberthing less the log's.}
      - {name: berth_hours, description: Hours from berthed_at to unberthed_at.}
      - {name: idle_before_work_hours, description: Hours from berthing to the start of work.}
      - {name: idle_after_work_hours, description: Hours from the end of work to unberthing.}
      - {name: idle_hours, description: Their sum; null unless both are known.}
      - {name: port_hours, description: Hours from arrived_at to departed_at.}
      - {name: warning_sources_disagree, description: Whether the log and AIS tell different stories.}
      - {name: disagreement, description: "How they differ, in words; null if they agree."}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: dim_berths
    description: One row per berth in the log, with the ships that it takes at once.
    columns:
      - {name: terminal, description: *terminal}
      - {name: berth, description: *berth}
      - {name: capacity, description: &capacity Ships that can lie at the berth at once.}
      - {name: capacity_source, description: "set, learned, or assumed where there are few calls."}
      - {name: calls, description: Its finished calls in the year up to its last.}
      - {name: shared_share, description: "The share of them that berthed beside another ship, 0 to 1."}

  - name: fct_berth_outlook
    description: >
      One row per call that is planned or at berth: when it will likely leave, and the chance that it
      is still there when the next ship is due. Forecasts are null until handling has a model.
    columns:
      - {name: call_id, description: *call}
      - {name: state, description: planned or at_berth.}
      - {name: terminal, description: *terminal}
      - {name: berth, description: *berth}
      - {name: capacity, description: *capacity}
      - {name: vessel_name, description: *vessel}
      - {name: carrier, description: *carrier}
      - {name: planned_berthing_at, description: *planned}
      - {name: berthed_at, description: When the ship berthed; null until it has.}
      - {name: planned_unberthing_at, description: The latest planned departure.}
      - name: likely_berthing_at
        description: The berthing or its median, given late arrivals and the ships ahead.
      - {name: likely_departure_at, description: The median departure.}
      - {name: departure_p10_at, description: One departure in ten is earlier.}
      - {name: departure_p90_at, description: One departure in ten is later.}
      - {name: next_call_id, description: The call that needs its place next; null if none does.}
      - {name: next_vessel_name, description: That call's ship.}
      - {name: next_window_at, description: That call's planned berthing.}
      - {name: slack_hours, description: Hours from likely_departure_at to next_window_at.}
      - name: chance_of_overrun
        description: >
          The chance that it leaves after next_window_at, and 0 if no ship follows. Null with no berth,
          or if later ships show that the log has forgotten the call.
      - {name: made_at, description: When the outlook was issued.}
      - {name: model_version, description: The handling model's version in MLflow.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_rail_connections
    description: >
      One row per import box that is booked on a train, with the last chance issued that it is not
      released before that train leaves the site's station.
    columns:
      - {name: visit_id, description: The visit in fct_container_visits.}
      - {name: container_number, description: The box.}
      - {name: owner_text, description: The consignee as written.}
      - {name: call_id, description: The call that brings it.}
      - {name: run_id, description: Its train's run in fct_train_runs.}
      - {name: train_id, description: The number that the train has every day.}
      - {name: station, description: The station that the train leaves from.}
      - name: state
        description: >
          Before the train leaves, waiting or released; after, made or missed. Else cancelled, or
          no_train if the timetable has no such departure.
      - {name: is_current, description: Whether the train has yet to leave.}
      - {name: in_at, description: The discharge; null until then.}
      - {name: released_at, description: "The release by customs or, if none came first, the gate-out."}
      - name: likely_release_at
        description: The median time at which it is both ashore and released; null if it was already.
      - {name: scheduled_departure_at, description: The train's departure in the timetable.}
      - {name: expected_departure_at, description: The same with its forecast delay.}
      - {name: train_left_at, description: "When it left or, if unreported, was to."}
      - name: chance_of_missing
        description: From 0 to 1. Null with too few releases to learn from, or if no run saw it waiting.
      - {name: made_at, description: When the chance was issued.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_free_time_risk
    description: >
      One row per owner with full import boxes in the yard: how many are past their free time, and
      how many are likely to pass it. Each box's chance is in fct_dwell_forecasts.
    columns:
      - {name: owner, description: The commonest spelling of the name; null for boxes with no owner.}
      - {name: owner_size, description: "Its size, as in dim_owner_codes."}
      - {name: boxes_in_yard, description: Its full import boxes that are here.}
      - {name: boxes_past_free_time, description: Those whose free time has ended.}
      - {name: boxes_likely_to_pass, description: Those still within it whose chance is over a half.}
      - {name: boxes_without_forecast, description: Those still within it that have no chance yet.}
      - name: expected_boxes_past_free_time
        description: The sum of the chances, with 1 for each box that is past it already.
      - {name: box_days_past_free_time, description: "Days past free time so far, summed over boxes."}
      - {name: first_free_until, description: The earliest end of free time among the likely boxes.}
      - {name: likely_container_numbers, description: "The likely boxes, soonest first, with spaces between."}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_chance_scores
    description: >
      One row per kind of chance and source: its Brier score beside that of always giving the base
      rate. Only chances whose outcome was still in doubt are scored.
    columns:
      - {name: event, description: "berth_overrun, missed_train or past_free_time."}
      - name: source
        description: backtest, from fits that ended before the period; or issued, by runs and replays.
      - {name: n, description: Chances scored.}
      - {name: base_rate, description: The share of them in which the event happened.}
      - {name: mean_chance, description: The mean of the chances.}
      - {name: brier, description: The mean squared error of the chances; 0 is perfect.}
      - {name: base_rate_brier, description: "The same for the best constant, base_rate itself."}
      - {name: skill, description: "1 less brier over base_rate_brier: above 0 beats the base rate."}
      - {name: uncalibrated_brier, description: The Brier score before calibration; null with none.}
      - {name: first_made_at, description: When the first chance was made.}
      - {name: last_made_at, description: When the last one was.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_kpis_daily
    description: >
      One row per day of the site, from its first data to its last. A call counts when it ends, and
      a box's dwell when it leaves. Outside the span of its feed, a figure is null.
    columns:
      - {name: day, description: The site's day.}
      - &is_complete
        {name: is_complete, description: Whether the period was over at the run's moment.}
      - &calls
        {name: calls, description: Calls that ended.}
      - &moves
        {name: moves, description: Their moves.}
      - &berth_moves_per_hour
        {name: berth_moves_per_hour, description: "Berth productivity: moves per hour at berth."}
      - &vessel_moves_per_hour
        {name: vessel_moves_per_hour, description: "Vessel rate: moves per hour from the start of work to its end."}
      - &gross_crane_moves_per_hour
        {name: gross_crane_moves_per_hour, description: "Gross crane rate: moves per crane hour."}
      - &crane_intensity
        {name: crane_intensity, description: "Cranes at work on a ship: crane hours per hour of work."}
      - &mean_berth_hours
        {name: mean_berth_hours, description: Mean stay at berth.}
      - &mean_wait_hours
        {name: mean_wait_hours, description: "Mean wait at anchor, of calls matched in AIS."}
      - &mean_idle_hours
        {name: mean_idle_hours, description: Mean hours at berth before and after the work.}
      - &co2_kg
        {name: co2_kg, description: Estimated CO2 in port of the calls matched in AIS.}
      - &co2_kg_per_box
        {name: co2_kg_per_box, description: The same per box discharged or loaded.}
      - &berth_occupancy
        {name: berth_occupancy, description: "Ship hours at berth over the hours that the berths' places offered, 0 to 1."}
      - &boxes_in
        {name: boxes_in, description: Full import boxes discharged.}
      - &boxes_out
        {name: boxes_out, description: Full import boxes that left.}
      - &mean_boxes_in_yard
        {name: mean_boxes_in_yard, description: "Full import boxes in the yard, on average over the period."}
      - &yard_occupancy
        {name: yard_occupancy, description: mean_boxes_in_yard over the slots of the blocks in the settings.}
      - &dwell_p50_hours
        {name: dwell_p50_hours, description: Median dwell of the boxes that left.}
      - &dwell_p75_hours
        {name: dwell_p75_hours, description: A quarter of them stayed longer.}
      - &dwell_p90_hours
        {name: dwell_p90_hours, description: A tenth of them stayed longer.}
      - &trains
        {name: trains, description: "Trains reported at the site's station or, with none set, at their last stop."}
      - &train_on_time_share
        {name: train_on_time_share, description: "Punctuality: the share of them within on_time_minutes, 0 to 1."}
      - &mean_train_minutes_late
        {name: mean_train_minutes_late, description: Their mean delay.}
      - &simulated {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_kpis_monthly
    description: One row per month of the site, with the figures of fct_kpis_daily over all of it.
    columns:
      - {name: month, description: The first day of the site's month.}
      - *is_complete
      - *calls
      - *moves
      - *berth_moves_per_hour
      - *vessel_moves_per_hour
      - *gross_crane_moves_per_hour
      - *crane_intensity
      - *mean_berth_hours
      - *mean_wait_hours
      - *mean_idle_hours
      - *co2_kg
      - *co2_kg_per_box
      - *berth_occupancy
      - *boxes_in
      - *boxes_out
      - *mean_boxes_in_yard
      - *yard_occupancy
      - *dwell_p50_hours
      - *dwell_p75_hours
      - *dwell_p90_hours
      - *trains
      - *train_on_time_share
      - *mean_train_minutes_late
      - *simulated
