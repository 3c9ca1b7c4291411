models:
  - name: fct_crane_surface
    description: >
      One row per crane and point of a grid over its sampled speeds and angles: the power that the
      champion's controller gives there. Units are those of the samples. A design aid only.
    data_tests:
      - one_row_per:
          name: one_power_per_crane_and_grid_point
          arguments:
            columns: [crane, speed, angle]
    columns:
      - &crane {name: crane, description: "The crane as its samples name it, else unnamed."}
      - {name: speed, description: The trolley's speed.}
      - {name: angle, description: The rope's angle.}
      - {name: power, description: "The fuzzy rule base's answer, which the look-up table holds."}
      - {name: mlp_power, description: The answer of the paper's network alone.}
      - {name: neuro_fuzzy_power, description: The answer of the network behind the fuzzy sets.}
      - name: is_clamped
        description: Whether the point lies outside the sampled range, and so takes its edge's power.
      - {name: speed_index, description: "The speed's place in the grid, from 0."}
      - {name: angle_index, description: "The angle's place in the grid, from 0."}
      - {name: target, description: This crane's target in fct_model_scores.}
      - {name: lookup_file, description: "This crane's look-up table, as a path within the site."}
      - &version {name: model_version, description: '{{ doc("model_version") }}'}
      - &simulated {name: is_simulated, description: '{{ doc("is_simulated") }}'}

  - name: dim_crane_rules
    description: One row per crane and rule of the champion's fuzzy controller, 15 to a crane.
    columns:
      - *crane
      - {name: rule, description: "The rule's number, from 1."}
      - {name: words, description: The rule as a sentence.}
      - {name: speed_set, description: "The speed's set, a label in dim_crane_sets."}
      - {name: angle_set, description: The angle's set.}
      - {name: power_set, description: The set of the power that the rule asks for.}
      - name: samples
        description: Samples at which this rule is the strongest. With none, it is a guess.
      - *version
      - *simulated

  - name: dim_crane_sets
    description: >
      One row per crane and Gaussian set of the champion's fuzzy controller. A value belongs to a
      set to the degree exp(-((value - centre) / width)^2 / 2).
    columns:
      - *crane
      - {name: variable, description: "speed, angle or power."}
      - {name: label, description: The set's name in the rules.}
      - {name: centre, description: "Where the degree is 1, in the samples' unit."}
      - {name: width, description: The set's standard deviation.}
      - name: low
        description: An input is clamped to this from below. For power, the centroid starts here.
      - {name: high, description: The same from above.}
      - *version
      - *simulated

  - name: fct_crane_trials
    description: >
      One row per anti-sway controller and simulated move: a scenario, distance, rope and error in
      the rope's length. It rests on the settings under [crane], and on no samples.
    data_tests:
      - one_row_per:
          name: one_trial_per_controller_and_move
          arguments:
            columns: [controller, scenario, move_m, rope_m, rope_error]
    columns:
      - {name: controller, description: "bang_bang, zv, zvd, lqr or fuzzy."}
      - name: scenario
        description: calm, swing (the load starts off the vertical) or gust (wind hits it under way).
      - {name: move_m, description: The distance to travel.}
      - {name: rope_m, description: The rope's length as the controller is told it.}
      - {name: rope_error, description: "0.1 if the rope is really 10% longer."}
      - {name: is_settled, description: Whether it settled a whole swing before the trial's end.}
      - name: settle_seconds
        description: >
          From when trolley and load stay within 50 mm of the target, and the sway within 50 mm.
          Null if it did not settle.
      - name: optimal_seconds
        description: The least time for this move in calm, in a linear model that knows the true rope.
      - {name: residual_sway_m, description: The widest sway during the trial's last swing.}
      - {name: peak_sway_m, description: The widest sway of the whole trial.}
      - {name: is_simulated, description: "Always true: no trial has touched a crane."}
