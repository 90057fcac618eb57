models:
  - name: attrition
    description: One row per landmark and cohort rule, in the order tried.
    data_tests:
      - grain: {arguments: {key: [landmark_hours, step]}}
    columns:
      - &landmark_hours {name: landmark_hours, description: "The time of prediction, from the start of the stay."}
      - {name: step, description: From 0; step 0 is all stays in the raw files.}
      - {name: reason, description: "The rule, as in `exclusions`."}
      - {name: excluded, description: Stays that passed the earlier rules and fail this one.}
      - {name: remaining, description: Stays left after it.}

  - name: dropped_values
    description: Values measured in a cohort row's input span but not used, and values of no known stay.
    data_tests:
      - grain: {arguments: {key: [landmark_hours, feature, reason]}}
    columns:
      - *landmark_hours
      - {name: feature, description: What they measured.}
      - {name: reason, description: "Why they were dropped, such as `out_of_range` or `known_after_landmark`."}
      - {name: n_values, description: How many.}

  - name: units
    description: One row per feature and unit that the files state, over all stays and hours.
    columns:
      - {name: feature, description: What was measured.}
      - {name: kind, description: "`dynamic` or `static`."}
      - {name: unit, description: "The stated unit, in its one spelling."}
      - {name: concept_unit, description: The unit that the feature has. Null if it has no concept.}
      - {name: treatment, description: "`kept`, `converted` by a row of `unit_conversions`, or `refused`."}
      - {name: n_values, description: How many values state it.}

  - name: anomalies
    description: Stays in the cohort whose times or statuses disagree. Each counts once, under its first oddity.
    data_tests:
      - grain: {arguments: {key: [anomaly]}}
    columns:
      - {name: anomaly, description: What is odd.}
      - {name: stays, description: How many.}

  - name: raw_files
    description: One row per raw file that the study was built from.
    columns:
      - {name: source, description: The table that it holds.}
      - {name: path, description: Where it was.}
      - {name: bytes, description: Its size.}
      - {name: modified_ns, description: When it was last changed.}
      - {name: sha256, description: Its checksum.}

  - name: comparators
    description: One row per stay and clinical score that a model can be compared with.
    data_tests:
      - grain: {arguments: {key: [stay_id, comparator]}}
    columns:
      - {name: stay_id, description: "The stay, as the source names it."}
      - {name: comparator, description: "`saps2` or `oasis`, as known at hour 24, or eICU's untimed `apache_iva`."}
      - {name: score, description: Its points.}
      - {name: risk, description: Its published risk of death in hospital.}
