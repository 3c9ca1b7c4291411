models:
  - name: fct_dwell_forecasts
    description: >
      One row per yard visit of a full import box and run that forecast it: the hours from made_at
      until its gate-out, kept as issued, beside the outcome once that is known.
    data_tests:
      - one_row_per:
          name: one_dwell_forecast_per_visit_and_issue
          arguments:
            columns: [visit_id, made_at]
      - holds:
          name: a_box_in_the_yard_has_time_left
          arguments:
            condition: 0 < p10 and p10 <= forecast and forecast <= p90
    columns:
      - {name: visit_id, description: "The visit, as in fct_container_visits."}
      - {name: container_number, description: The box.}
      - {name: made_at, description: The moment of the run that issued the forecast.}
      - {name: is_latest, description: Whether this is the visit's newest forecast.}
      - {name: is_current, description: "Whether it is the newest, and the box is still in the yard."}
      - name: state
        description: >
          The box's furthest step at made_at: IN (discharged), CR (released by customs) or CP
          (pick-up advised).
      - {name: elapsed_hours, description: Hours from discharge to made_at.}
      - {name: forecast, description: "Hours left from made_at: the median, given the time spent."}
      - {name: p10, description: '{{ doc("p10") }}'}
      - {name: p90, description: '{{ doc("p90") }}'}
      - {name: expected_out_at, description: made_at plus the forecast.}
      - name: free_until
        description: The box's due date or, without one, its discharge plus the free_days setting.
      - name: chance_past_free_time
        description: The chance that the box is still here at free_until, and 1 once that is past.
      - name: reasons
        description: >
          The three largest SHAP reasons, each with the hours that it adds to the forecast. Null
          where the median serves.
      - {name: actual, description: Hours from made_at to the gate-out; null until then.}
      - {name: error_hours, description: The forecast less the outcome.}
      - {name: visit_state, description: The visit's state now; null if its rows were withdrawn.}
      - {name: method, description: "The rival that made the forecast, such as survival."}
      - {name: model_version, description: '{{ doc("model_version") }}'}
      - {name: is_replay, description: Whether a run with --as-of issued it.}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: fct_dwell_by_class
    description: >
      One row per class of cargo or of owner, level of its code and size of owner: how long its full
      import boxes stayed. Each box counts once in every kind and level, and again under size 'all'.
    data_tests:
      - one_row_per:
          name: one_dwell_summary_per_class_and_size
          arguments:
            columns: [kind, level, code, owner_size]
    columns:
      - {name: kind, description: Whether the class is of cargo or of owner.}
      - {name: level, description: "1 to 3, from broad to fine: for cargo, HS at 2, 4 and 6 digits."}
      - name: code
        description: >
          The class of the boxes' text or, where a cargo text gives none, their declared code. Null
          for the boxes that have no code at this level, or only a best guess.
      - {name: title, description: The nomenclature's words for the class.}
      - {name: owner_size, description: "The size of the boxes' owners, or 'all'."}
      - {name: boxes, description: "Boxes that have left, on which the figures rest."}
      - {name: boxes_in_yard, description: "Boxes still here, whose stays are not counted yet."}
      - {name: mean_hours, description: The mean from discharge to gate-out.}
      - {name: p10_hours, description: One stay in ten was shorter.}
      - {name: median_hours, description: Half of the stays were shorter.}
      - {name: p90_hours, description: One stay in ten was longer.}
      - {name: share_past_free_time, description: "The share that left after its free time, 0 to 1."}
      - {name: is_simulated, description: '{{ doc("is_simulated") }}'}
