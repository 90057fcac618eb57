models:
  - name: cohort
    description: One row per stay and landmark that enters the study.
    data_tests:
      - determines: {arguments: {key: patient_id, column: split}}
      - grain: {arguments: {key: [stay_id, landmark_hours]}}
    columns:
      - &stay_id {name: stay_id, description: "The stay, as the source names it."}
      - &patient_id {name: patient_id, description: "The person, across all their stays."}
      - &landmark_hours {name: landmark_hours, description: "The time of prediction, from the start of the stay."}
      - {name: split, description: "`train`, `val` or `test`. All of a person's rows are in one."}
      - {name: age, description: Years at admission; 90 for anyone older.}
      - {name: sex, description: "`F` or `M` in the built-in data sets; other values as the source spells them."}
      - {name: race, description: "As the source spells it; in eICU, `ethnicity`."}
      - {name: hospital, description: Where the data set has several.}
      - {name: year_group, description: "The person's real years, where the data set gives them."}
      - {name: unit, description: The care unit on arrival.}

  - name: exclusions
    description: One row per stay and landmark that is not in `cohort`.
    data_tests:
      - grain: {arguments: {key: [stay_id, landmark_hours]}}
    columns:
      - *stay_id
      - *patient_id
      - *landmark_hours
      - {name: reason, description: "The first rule that it fails, in the order of `attrition`."}

  - name: labels
    description: One row per row of `cohort`, with its outcome cut at the horizon.
    data_tests:
      - lies_in_follow_up
      - grain: {arguments: {key: [stay_id, landmark_hours]}}
    columns:
      - *stay_id
      - *landmark_hours
      - {name: duration_hours, description: From the start of the stay to the event or censoring.}
      - {name: event, description: "0 is censored; 1..K are the rows of `causes`."}

  - name: causes
    description: One row per cause of the chosen outcome.
    data_tests:
      - grain: {arguments: {key: [event]}}
    columns:
      - {name: event, description: "Its code in `labels`."}
      - {name: cause, description: Its name.}

  - {name: int_outcomes, description: "One row per stay: the first event of the chosen outcome."}
  - {name: int_outcome_rules, description: One row per event that ends follow-up for the chosen outcome.}
  - {name: int_predicate_events, description: "When the outcome's predicate first held in each stay, and when the stay ended."}
  - {name: int_candidates, description: "One row per stay and landmark, with what is known on arrival."}
  - {name: int_splits, description: "One row per stay, with its split and its patient's."}
  - {name: cohort_filter, description: The stays and landmarks that pass the setting of that name.}
  - {name: int_decisions, description: "One row per stay and landmark, with the rule that excludes it, if any."}
