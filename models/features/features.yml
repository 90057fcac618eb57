models:
  - name: hourly
    description: One row per row of `cohort`, hour and feature with a value known before the landmark.
    data_tests:
      - grain: {arguments: {key: [stay_id, landmark_hours, hour, feature]}}
    columns:
      - &stay_id {name: stay_id, description: "The stay, as the source names it."}
      - &landmark_hours {name: landmark_hours, description: "The time of prediction, from the start of the stay."}
      - {name: hour, description: "Values measured in [hour, hour + 1), from the start of the stay."}
      - &feature {name: feature, description: "A row of `features`."}
      - {name: value, description: "Their mean, in the feature's unit."}
      - {name: n_values, description: How many there were.}

  - name: windows
    description: One row per row of `cohort`, window and feature with an observed hour.
    data_tests:
      - grain: {arguments: {key: [stay_id, landmark_hours, window_index, feature]}}
    columns:
      - *stay_id
      - *landmark_hours
      - {name: window_index, description: From 0. The last window ends at the landmark.}
      - *feature
      - {name: value, description: The mean of the hourly means.}
      - {name: hours_observed, description: How many hours had one.}

  - name: statics
    description: One row per row of `cohort` and static feature that it has.
    data_tests:
      - grain: {arguments: {key: [stay_id, landmark_hours, feature]}}
    columns:
      - *stay_id
      - *landmark_hours
      - *feature
      - {name: value, description: The number; null for a category.}
      - {name: category, description: The category; null for a number.}

  - name: diagnoses
    description: One row per row of `cohort` and code known before the stay.
    data_tests:
      - grain: {arguments: {key: [stay_id, landmark_hours, code]}}
    columns:
      - *stay_id
      - *landmark_hours
      - {name: code, description: "The ICD version and code, as in `10:I509`."}

  - name: reports
    description: One row per row of `cohort` and radiology report known before the landmark.
    columns:
      - *stay_id
      - *landmark_hours
      - {name: text, description: The report.}

  - name: features
    description: One row per feature of `windows` and `statics`.
    data_tests:
      - grain: {arguments: {key: [feature, kind]}}
    columns:
      - {name: feature, description: "A concept, an attribute, or `source.code` for an unmapped one."}
      - {name: kind, description: "`dynamic`, `static` or `category`."}
      - {name: unit, description: Null where it is not known.}

  - {name: int_hourly, description: "`hourly` for all stays and features."}
  - {name: int_windows, description: "`windows` for all stays and features."}
  - {name: int_attribute_units, description: "One row per code and unit that attributes state, with its feature."}
  - {name: int_attributes, description: "Each attribute under each landmark, with a verdict on those not used."}
  - {name: int_statics, description: "`statics` for all stays, without age."}
  - {name: int_history, description: One row per stay and diagnosis known when it began.}
