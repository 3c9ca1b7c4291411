models:
  - name: fct_train_runs
    description: One row per journey of a train.
    columns:
      - {name: run_id, description: One journey of one train.}
      - {name: train_id, description: "The train's number, which repeats from day to day."}
      - {name: traction, description: How the train is hauled.}
      - {name: state, description: "planned, under_way, arrived, cancelled, or lost when long overdue with no report."}
      - {name: origin, description: The first station.}
      - {name: terminus, description: The last station.}
      - {name: calls_at_own_station, description: Whether its route has the site's own station.}
      - {name: day, description: The site's local day of the scheduled departure.}
      - {name: departs_at, description: The scheduled time at the origin.}
      - {name: arrives_at, description: The scheduled time at the terminus.}
      - {name: stops, description: Rows in its timetable.}
      - {name: reports, description: Stops with an actual time.}
      - {name: last_station, description: Where it was last reported.}
      - {name: minutes_late, description: At that report; negative if early.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_train_stops
    description: One row per scheduled stop of a train run.
    columns:
      - {name: run_id, description: One journey of one train.}
      - {name: train_id, description: "The train's number, which repeats from day to day."}
      - {name: stop_number, description: The feed's number for the stop.}
      - {name: place, description: "The stop's place in the run, from 1."}
      - {name: station, description: The station or timing point.}
      - {name: is_own_station, description: Whether this is the site's own station.}
      - {name: region, description: The station's region or line.}
      - {name: traction, description: How the train is hauled.}
      - {name: state, description: "reported, ahead, cancelled, or unreported if no report came."}
      - {name: day, description: The site's local day of the scheduled time.}
      - {name: weekday, description: That day's English name.}
      - {name: scheduled_at, description: The timetable's time.}
      - {name: actual_at, description: The reported time.}
      - {name: minutes_late, description: Negative if early; null without a report.}
      - {name: is_on_time, description: Whether it was at most rail.on_time_minutes late.}
      - {name: previous_station, description: Where the run's previous report came from.}
      - {name: minutes_gained, description: Delay added since that report; negative if made up.}
      - {name: delivery, description: The delivery that the row came from.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_train_punctuality
    description: One row per train, station, region and weekday, and one for all, over past stops.
    columns:
      - {name: dimension, description: "train, station, region, weekday or all."}
      - {name: name, description: "Which one; null for all, or where the feed gives none."}
      - {name: reported_stops, description: "Stops with an actual time, on which the figures rest."}
      - {name: unreported_stops, description: Stops for which no report came.}
      - {name: cancelled_stops, description: Stops that were cancelled.}
      - {name: on_time_share, description: "The share at most rail.on_time_minutes late, from 0 to 1."}
      - {name: mean_minutes_late, description: "The mean, in which early stops are negative."}
      - {name: median_minutes_late, description: The median.}
      - {name: p90_minutes_late, description: One stop in ten is later than this.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_train_delay_gains
    description: One row per stretch between two reports, with the delay that trains gain on it.
    columns:
      - {name: from_station, description: Where the stretch begins.}
      - {name: to_station, description: Where it ends; the same station for the time spent standing.}
      - {name: passages, description: Runs that were reported at both ends.}
      - {name: mean_minutes_gained, description: The mean delay added; negative where time is made up.}
      - {name: median_minutes_gained, description: The median delay added.}
      - {name: p90_minutes_gained, description: One passage in ten adds more than this.}
      - {name: minutes_lost, description: The sum over the passages that added delay.}
      - {name: minutes_recovered, description: The sum over the passages that made time up.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_train_incidents
    description: One row per incident, with the minutes that it cost and those that the model expected.
    columns:
      - {name: incident_id, description: "A digest of what describes the incident, apart from its minutes."}
      - {name: occurred_at, description: When it happened.}
      - {name: day, description: The site's local day.}
      - {name: weekday, description: That day's English name.}
      - {name: train_id, description: "The train's number, which repeats from day to day."}
      - {name: traction, description: How the train is hauled.}
      - {name: delay_code, description: The cause.}
      - {name: station, description: Where it happened.}
      - {name: region, description: The station's region or line.}
      - {name: delay_minutes, description: The delay that it caused; null until that is known.}
      - {name: estimated_minutes, description: The median delay of such an incident; null until a model is trained.}
      - {name: p10, description: '{{ doc("p10") }}'}
      - {name: p90, description: '{{ doc("p90") }}'}
      - {name: is_estimate_in_sample, description: Whether the model may have learned from this very incident.}
      - {name: made_at, description: When the estimate was issued.}
      - {name: method, description: The method that made it.}
      - {name: model_version, description: '{{ doc("model_version") }}'}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_train_delay_causes
    description: One row per delay code, with the minutes that its incidents cost.
    columns:
      - {name: delay_code, description: The cause; null for incidents without one.}
      - {name: incidents, description: All its incidents.}
      - {name: delaying_incidents, description: Those that cost any time.}
      - {name: incidents_without_minutes, description: "Those whose minutes are unknown, and so in no figure."}
      - {name: total_minutes, description: The delay that they caused in all.}
      - {name: share_of_minutes, description: "Its share of all causes' minutes, from 0 to 1."}
      - {name: mean_minutes, description: The mean per incident.}
      - {name: median_minutes, description: The median per incident.}
      - {name: p90_minutes, description: One incident in ten costs more than this.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_train_forecasts
    description: One row per train run, station and issue, kept as issued.
    data_tests:
      - one_row_per:
          name: one_forecast_per_run_station_and_issue
          arguments:
            columns: [run_id, station, made_at]
    columns:
      - {name: run_id, description: One journey of one train.}
      - {name: train_id, description: "The train's number, which repeats from day to day."}
      - {name: station, description: "The site's own station, or else the run's last stop."}
      - {name: made_at, description: The moment of the pipeline run that issued it.}
      - {name: is_latest, description: Whether it is the newest for this run and station.}
      - {name: is_current, description: "Whether it is the newest, and the train is still awaited."}
      - {name: forecast, description: Minutes late at the station; negative if early.}
      - {name: p10, description: '{{ doc("p10") }}'}
      - {name: p90, description: '{{ doc("p90") }}'}
      - {name: scheduled_at, description: "The timetable's time at the station, as it stood at issue."}
      - {name: expected_at, description: That time plus the forecast.}
      - {name: actual, description: Minutes late as reported; null until then.}
      - {name: error_minutes, description: Forecast less actual.}
      - {name: state, description: "planned or under_way, at issue."}
      - {name: method, description: The method that made it.}
      - {name: model_version, description: '{{ doc("model_version") }}'}
      - {name: is_replay, description: Whether a run with --as-of issued it.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}
