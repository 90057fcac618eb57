models:
  - name: readings
    description: >
      One row per stay, feature, hour measured and hour known, of clean values over the stay and the days before it.
      A landmark L may use a row if known_hour <= L, unless revised_hour <= L.
    data_tests:
      - grain: {arguments: {key: [stay_id, feature, hour, known_hour, revised_hour], may_be_null: [revised_hour]}}
    columns:
      - &stay_id {name: stay_id, description: "The stay, as the source names it."}
      - &feature {name: feature, description: "A concept, or `source.code` for an unmapped one."}
      - {name: hour, description: "Measured in [hour, hour + 1), from the start of the stay. Negative before it."}
      - {name: known_hour, description: The first whole hour before which they were known.}
      - {name: revised_hour, description: The first whole hour before which a later entry had replaced them. Mostly null.}
      - {name: total, description: "Their sum, in the feature's unit."}
      - {name: n_values, description: How many there are.}
      - {name: lowest, description: The lowest.}
      - {name: highest, description: The highest.}
      - {name: last_value, description: "The one measured last; of several at that second, the highest."}

  - name: state
    description: >
      One row per stay and whole hour, with what was known strictly before that hour. The last row holds what was known
      before the exit. Each measured feature that a setting names is a column, with its latest value from the stay or the
      7 days before it.
    data_tests:
      - grain: {arguments: {key: [stay_id, hour]}}
    columns:
      - *stay_id
      - {name: hour, description: From the start of the stay.}

  - name: reading_counts
    description: One row per feature and verdict, over all stays and hours.
    data_tests:
      - grain: {arguments: {key: [feature, verdict], may_be_null: [verdict]}}
    columns:
      - *feature
      - {name: verdict, description: "Why the values are unusable, as in `dropped_values`. Null for clean ones."}
      - {name: n_values, description: How many.}

  - {name: int_codes, description: "One row per code of this data set, with its concept's range."}
  - {name: int_conversions, description: "The rows of `unit_conversions`, with each unit in its one spelling."}
  - {name: int_measurement_units, description: "One row per code and unit that measurements state, with its feature."}
  - {name: int_measurements_reduced, description: "The one pass over all measurements, with a verdict on those not usable."}
  - {name: int_totals, description: "Each version of each total of parts, such as the Glasgow Coma Scale."}
  - {name: int_readings, description: "Those, and `input_readings`, in one view."}
  - {name: int_latest_values, description: "The measured columns of `state`, at the hours when they change."}
  - {name: int_clinical_state, description: The treatments and scores of `state`.}
  - {name: int_stay_hours, description: The last hour of each stay's `state`.}
  - {name: int_conditions, description: The chronic conditions that earlier diagnoses show.}
  - {name: int_treatment_records, description: "Each record of a treatment or standing fact, with the hours in which it stands."}
  - {name: int_treatment_hours, description: "Each treatment, by stay and hour."}
  - {name: int_score_inputs, description: "What scores read besides readings: ratios, rises, rates and standing facts."}
  - {name: int_hourly_scores, description: "The scores that follow the last hours, by stay and hour."}
  - {name: int_standing_scores, description: "The scores of the first day and of the history, at the hours when they change."}
  - {name: int_sepsis_onsets, description: When the last criterion of sepsis became known.}
