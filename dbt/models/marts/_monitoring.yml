models:
  - name: fct_live_scores
    description: >
      One row per model, target, week and lead time, for the last year of outcomes. A call, box or
      train counts once at each lead time, with its first forecast there.
    columns:
      - {name: model, description: "The domain: handling, dwell or rail."}
      - {name: target, description: "What is forecast, with its unit."}
      - name: week
        description: >
          The Monday of the week in which the ship berthed, the train was scheduled or the box was
          forecast to leave.
      - name: lead
        description: >
          How long before that the forecast was made: under way, within a day, 1 to 3 days, 3 to 7
          days or over 7 days (30 at most). The row `all` pools them, so leave it out of sums.
      - {name: lead_order, description: "0 for all, then 1 to 5 from the shortest lead time."}
      - name: basis
        description: >
          issued by real runs; else replayed with --as-of; else backtest, the newest training's
          test period. A target's week has only one.
      - {name: n, description: Forecasts scored.}
      - {name: mae, description: "Their mean absolute error, in the target's unit."}
      - {name: promised_mae, description: '{{ doc("promised_mae") }}'}
      - {name: backtest_mae, description: The test error of the versions that issued them.}
      - {name: bias, description: The mean of forecast less outcome.}
      - {name: coverage, description: The share of outcomes from p10 to p90.}
      - {name: promised_coverage, description: That share in those versions' backtests.}
      - name: overdue
        description: >
          Those of n that are still open past their p90. Each is a miss, by the time so far.
      - {name: awaited, description: "Forecasts whose range has not run out, and so are not in n."}
      - {name: is_complete, description: Whether the week is over and nothing is awaited.}
      - {name: registered_model, description: Its name in MLflow's registry.}
      - {name: model_version, description: The highest version among the forecasts.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_model_health
    description: >
      One row per model and target that has forecasts scored: whether those of the last two weeks,
      or up to 60 days at a quiet port, kept the backtest's promise.
    columns:
      - {name: model, description: "The domain: handling, dwell or rail."}
      - {name: target, description: "What is forecast, with its unit."}
      - {name: status, description: "as promised, slipping, or too few outcomes of late."}
      - {name: basis, description: "issued by real runs, or else replayed with --as-of."}
      - {name: since_at, description: When the first of these forecasts fell due.}
      - {name: until_at, description: When the last became ready to score.}
      - {name: n, description: Forecasts scored.}
      - {name: mae, description: "Their mean absolute error, in the target's unit."}
      - {name: promised_mae, description: '{{ doc("promised_mae") }}'}
      - {name: bias, description: The mean of forecast less outcome.}
      - {name: coverage, description: The share of outcomes from p10 to p90.}
      - {name: promised_coverage, description: That share in their versions' backtests.}
      - {name: warning_error, description: Whether the error is steadily far above its promise.}
      - {name: warning_coverage, description: Whether coverage is steadily far below its promise.}
      - {name: registered_model, description: Its name in MLflow's registry.}
      - {name: model_version, description: The highest version among the forecasts.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_input_drift
    description: >
      One row per model, input and period of the data's last year. A period is two weeks, or up to
      eight at a quiet port, and holds the cases that ended in it.
    columns:
      - {name: model, description: "The domain: handling, dwell or rail."}
      - {name: input, description: "A column of the feed, or the time between two of them."}
      - {name: since_at, description: When the period starts.}
      - {name: until_at, description: When it ends.}
      - {name: is_latest, description: Whether it is the model's newest period.}
      - {name: n, description: "Cases compared, a sample where there are over 400."}
      - name: distance
        description: >
          The share of cases that would have to change for the period to look like the others
          (total variation distance).
      - {name: usual_distance, description: Nine in ten earlier periods lay within this.}
      - {name: distance_limit, description: The distance past which the input has drifted.}
      - {name: is_drifted, description: "Whether it is past that, with enough cases and history."}
      - {name: grown_value, description: "The value or band whose share grew most, or missing."}
      - {name: grown_share, description: Its share in this period.}
      - {name: usual_share, description: Its share in the others.}
      - {name: registered_model, description: Its name in MLflow's registry.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_feed_health
    description: One row per feed that has had a delivery.
    columns:
      - {name: feed, description: "The feed, which is also its folder in the inbox."}
      - {name: status, description: "fresh, stale, or not watched if it has no limit."}
      - {name: last_received_at, description: When Quayline last saw a new file with rows.}
      - name: newest_record_at
        description: Its latest event, if it has any. The feeds edi and containers share theirs.
      - {name: silent_hours, description: Hours since the earlier of those two.}
      - name: usual_gap_hours
        description: In nine weeks of ten, no gap in its files or events was longer.
      - {name: stale_after_hours, description: The silence that makes it stale.}
      - {name: is_limit_set, description: "Whether that is a setting, and not its own rhythm."}
      - {name: deliveries, description: "Its deliveries, less those withdrawn."}
      - {name: refused_files, description: Files in the inbox that cannot be read.}
      - {name: rows_accepted, description: Rows stored from those deliveries.}
      - {name: rows_rejected, description: Rows listed in fct_rejected_rows.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_warnings
    description: One row per thing that needs attention now. On a healthy site it is empty.
    columns:
      - {name: kind, description: "stale_feed, refused_file, error, coverage or drift."}
      - {name: subject, description: The feed or the registered model.}
      - {name: detail, description: "The file, target or input."}
      - {name: since_at, description: When the evidence starts.}
      - {name: message, description: "What is wrong, in plain words. It may quote users' files."}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}
