models:
  - name: fct_model_scores
    description: >
      One row per model, target, cutoff, method and metric. Scores are on the test period, which
      chose nothing, except validation_mae.
    data_tests:
      - one_row_per:
          name: one_score_per_cutoff_method_and_metric
          arguments:
            columns: [model, target, cutoff, method, metric]
    columns:
      - {name: model, description: "The domain: handling, dwell, rail, navigation or crane."}
      - {name: target, description: "What is forecast, with its unit."}
      - {name: cutoff, description: '{{ doc("cutoff") }}'}
      - {name: method, description: "The rival, such as line or amo_hcr_dla."}
      - name: metric
        description: >
          mae, rmse, bias, r2, explained_variance, within_1h and so on, coverage and range_width
          of p10 to p90, and validation_mae. An ending such as _planned marks the same test calls
          forecast in another situation.
      - {name: value, description: "The score: errors in the target's unit, shares from 0 to 1."}
      - {name: n, description: Rows scored.}
      - {name: is_served, description: '{{ doc("is_served") }}'}
      - {name: is_latest, description: Whether this is the model's newest cutoff.}
      - {name: registered_model, description: Its name in MLflow's registry.}
      - {name: model_version, description: '{{ doc("model_version") }}'}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_backtest_predictions
    description: One row per tested row and method, for each model's newest cutoff.
    data_tests:
      - one_row_per:
          name: one_backtest_per_row_and_method
          arguments:
            columns: [model, target, method, entity_id]
    columns:
      - {name: model, description: "The domain: handling, dwell, rail, navigation or crane."}
      - {name: target, description: "What is forecast, with its unit."}
      - {name: method, description: The rival that made the forecast.}
      - {name: entity_id, description: "What was forecast. For handling, the call_id."}
      - {name: made_at, description: "When the forecast would have been made: for a call, at berthing."}
      - {name: forecast, description: The forecast of a fit that ended before the test period.}
      - {name: p10, description: '{{ doc("p10") }}'}
      - {name: p90, description: '{{ doc("p90") }}'}
      - {name: actual, description: The outcome.}
      - {name: is_served, description: '{{ doc("is_served") }}'}
      - {name: cutoff, description: '{{ doc("cutoff") }}'}
      - {name: registered_model, description: Its name in MLflow's registry.}
      - {name: model_version, description: '{{ doc("model_version") }}'}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}
