models:
  - name: fct_yard_simulations
    description: >
      One row per scenario, occupancy and stacking strategy, from replays of the dwell forecast's
      test period. Intervals are 95% bootstrap intervals over seeds and weeks.
    data_tests:
      - one_row_per: {arguments: {columns: [scenario, occupancy, strategy]}}
    columns:
      - name: scenario
        description: >
          base (each forecast is known when it is made), no_text (forecasts without cargo and owner
          codes), no_reprediction (only the forecast at discharge), night_old (a forecast is known
          from the next nightly run), shuffled (each box has another's forecast), or own_blocks
          (as base, on the blocks in the settings). Strategies that read no forecast are the same
          in every scenario, and are listed under base and own_blocks only.
      - name: strategy
        description: >
          random, levelling (the lowest stack), paper (p-ICDT), quayline (ours), or one of two that
          know the future: paper_true_dwell (a-ICDT) and best_fit_true_dwell.
      - name: occupancy
        description: The mean share of slots that the boxes would fill. The ground is sized to give it.
      - {name: occupancy_reached, description: "The mean share filled in the replay, without overflow."}
      - {name: relocations_per_pickup, description: Boxes moved out of the way for each one picked up.}
      - {name: relocations_per_pickup_low, description: The low end of its interval.}
      - {name: relocations_per_pickup_high, description: The high end of its interval.}
      - {name: saving_on_levelling, description: The share of levelling's relocations that is saved.}
      - {name: saving_on_levelling_low, description: The low end of its interval.}
      - {name: saving_on_levelling_high, description: The high end of its interval.}
      - name: saving_on_paper
        description: The share saved of the relocations of the paper's rule in the same scenario.
      - {name: saving_on_paper_low, description: The low end of its interval.}
      - {name: saving_on_paper_high, description: The high end of its interval.}
      - name: inversions
        description: At the mean pick-up, the boxes in its area that stand above one that leaves earlier.
      - name: overflow_share
        description: The share of arrivals that found their area full, and waited outside the stacks.
      - {name: pickups, description: The pick-ups from stacks that one replay counts.}
      - {name: slots, description: The slots of all areas together.}
      - {name: seeds, description: The number of replays.}
      - name: policy
        description: >
          For quayline, the weights that won on the validation period: learned, plain or cautious,
          or levelling if none surely beat that.
      - {name: period_starts_at, description: The first arrival replayed.}
      - {name: period_ends_at, description: The last arrival replayed.}
      - {name: model_version, description: The version of the dwell model whose backtest was replayed.}
      - {name: is_simulated, description: "{{ doc('is_simulated') }}"}

  - name: fct_stack_advice
    description: >
      One row per full import box that is in the yard or announced, as of the last run: its
      departure class and, if it has no position yet, a slot.
    columns:
      - name: visit_id
        description: The box's stay in the yard.
        data_tests: [unique, not_null]
      - {name: container_number, description: The box.}
      - {name: state, description: "announced, IN (discharged), CR (released) or CP (pick-up advised)."}
      - {name: area, description: "Where it belongs: 20ft, 40ft or reefer."}
      - {name: size_ft, description: Its length.}
      - {name: is_reefer, description: Whether its type is refrigerated.}
      - {name: expected_in_at, description: "For an announced box, when its ship berths."}
      - name: departure_class
        description: >
          From 1, which leaves first, by the median hours left. Put a box on its own class or a
          higher one. Null without a dwell forecast.
      - {name: class_name, description: The span of hours left that the class stands for.}
      - {name: forecast, description: "The median hours from made_at until gate-out."}
      - {name: p10, description: "{{ doc('p10') }}"}
      - {name: p90, description: "{{ doc('p90') }}"}
      - {name: block, description: "The advised slot's block. Null for a box that has a position."}
      - {name: bay, description: The advised slot's bay.}
      - {name: row, description: The advised slot's row.}
      - {name: tier, description: "The advised slot's tier, from 1 on the ground."}
      - name: sequence
        description: The order in which to fill the slots. One may rest on an earlier one.
      - name: no_slot_reason
        description: "Why a box with no position has no slot: no yard positions, size unknown or no free slot."
      - {name: policy, description: "The weights that chose the slots, as in fct_yard_simulations."}
      - {name: made_at, description: The moment that the advice describes.}
      - {name: model_version, description: The version of the dwell model.}
      - name: stacking_group
        description: Area and class as one code for a terminal's system, such as 40ft-2.
      - {name: is_simulated, description: "{{ doc('is_simulated') }}"}

  - name: fct_yard_outlook
    description: >
      One row for the day of the last run and for each of the six after it, counting full imports.
      Ranges are null until the backtest has enough nights.
    columns:
      - name: day
        description: The site's calendar day.
        data_tests: [unique, not_null]
      - {name: days_ahead, description: From 0 for the day of the run.}
      - {name: gate_outs, description: "The boxes expected to leave that day, with any that have."}
      - {name: gate_outs_p10, description: One day in ten has fewer gate-outs.}
      - {name: gate_outs_p90, description: One day in ten has more gate-outs.}
      - {name: gate_outs_last_week, description: The gate-outs seven days earlier.}
      - {name: boxes, description: The boxes expected in the yard at the end of the day.}
      - {name: boxes_p10, description: One day in ten ends with fewer boxes.}
      - {name: boxes_p90, description: One day in ten ends with more boxes.}
      - {name: boxes_last_week, description: The boxes in the yard seven days earlier.}
      - name: occupancy
        description: The expected boxes as a share of the slots. Null unless the settings list blocks.
      - {name: occupancy_p10, description: The same share for boxes_p10.}
      - {name: occupancy_p90, description: The same share for boxes_p90.}
      - {name: made_at, description: The moment from which the outlook looks ahead.}
      - {name: is_simulated, description: "{{ doc('is_simulated') }}"}

  - name: fct_yard_outlook_scores
    description: >
      One row per measure and day ahead: the outlook, made again for each night of the dwell
      forecast's test period, beside the same weekday of the week before.
    columns:
      - {name: measure, description: gate_outs or boxes.}
      - {name: days_ahead, description: From 0 for the day of the run.}
      - {name: n, description: The nights scored.}
      - {name: mae, description: "The outlook's mean absolute error, in boxes."}
      - {name: last_week_mae, description: The same for the figure of seven days earlier.}
      - {name: bias, description: The mean of the outlook less what happened.}
      - {name: coverage, description: The share of days between p10 and p90.}
      - {name: is_simulated, description: "{{ doc('is_simulated') }}"}
