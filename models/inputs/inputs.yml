# The contract between staging and all that follows. Times are seconds from the start of the stay.
# Staging may leave out a column marked optional. Ids keep the source's type.
models:
  - name: input_stays
    description: One row per stay in the raw files, filtered in no way.
    data_tests:
      - grain: {arguments: {key: [stay_id]}}
    columns:
      - &stay_id {name: stay_id, description: The stay.}
      - {name: patient_id, description: "The person, across all their stays."}
      - {name: stay_number, data_type: integer, description: 1 for a person's first stay.}
      - {name: end_seconds, data_type: bigint, description: When the stay in the unit ended. Null if its start or end is missing.}
      - {name: age, data_type: double, description: Years at admission.}
      - {name: is_age_optional, data_type: boolean, description: True if the data set records no ages., config: &optional {meta: {optional: true}}}
      - {name: is_age_hidden, data_type: boolean, description: True if age chooses the cohort but is no feature., config: *optional}
      - {name: sex, data_type: string, description: To filter and stratify by., config: *optional}
      - {name: race, data_type: string, description: To filter and stratify by., config: *optional}
      - {name: hospital, data_type: string, description: "To filter, stratify and split by.", config: *optional}
      - {name: year_group, data_type: string, description: "To filter, stratify and split by.", config: *optional}
      - {name: unit, data_type: string, description: The care unit on arrival., config: *optional}
      - {name: listed_split, data_type: string, description: "`train`, `val` or `test`, for `split_by: files`.", config: *optional}
      - {name: anomaly, data_type: string, description: "What is odd about the stay's times or status, to be counted.", config: *optional}

  - name: input_events
    description: One row per thing that ended a stay or its follow-up. Events make labels, never features.
    columns:
      - *stay_id
      - {name: event, data_type: string, description: A name that `input_outcomes` uses.}
      - {name: event_seconds, data_type: bigint, description: When it happened.}

  - name: input_outcomes
    description: The data set's rows of the seed `outcomes`, or rows like them.
    columns:
      - {name: outcome, data_type: string, description: A value of the `outcome` setting.}
      - {name: event, data_type: string, description: An event that ends follow-up.}
      - {name: code, data_type: integer, description: 0 censors; 1..K are causes.}
      - {name: cause, data_type: string, description: The cause's name.}
      - {name: is_event_free_after, data_type: boolean, description: Censor at the horizon instead., config: *optional}

  - name: input_measurements
    description: One row per value measured during or around a stay.
    columns:
      - *stay_id
      - &source {name: source, data_type: string, description: "With `code`, the key into `code_map`. The source `feature` says that the code is the feature's own name."}
      - &code {name: code, data_type: string, description: "The item id, lab name or column."}
      - &unit {name: unit, data_type: string, description: "The source's label, for `unit_conversions`.", config: *optional}
      - {name: value, data_type: double, description: Before conversion. Null if it was not a number.}
      - &measured {name: measured_seconds, data_type: bigint, description: When it was measured. Null if the time or the stay is unknown.}
      - &known {name: known_seconds, data_type: bigint, description: "When it became available, if later.", config: *optional}
      - {name: superseded_seconds, data_type: bigint, description: When a revision replaced it., config: *optional}
      - &rejection {name: rejection, data_type: string, description: "Why staging rules the value out, to be counted.", config: *optional}

  - name: input_readings
    description: Values that staging has already cleaned and reduced to hours, such as a monitor's. Most data sets have none.
    columns:
      - *stay_id
      - {name: feature, data_type: string, description: "A concept, or `source.code`."}
      - {name: hour, data_type: bigint, description: "Measured in [hour, hour + 1)."}
      - {name: known_hour, data_type: bigint, description: The first whole hour before which they were known.}
      - {name: is_known_after_exit, data_type: boolean, description: True unless they were known before the stay ended., config: *optional}
      - {name: verdict, data_type: string, description: Why they are unusable. Null for clean values., config: *optional}
      - {name: total, data_type: double, description: Their sum., config: *optional}
      - {name: lowest, data_type: double, description: The lowest., config: *optional}
      - {name: highest, data_type: double, description: The highest., config: *optional}
      - {name: last_value, data_type: double, description: The one measured last., config: *optional}
      - {name: last_second, data_type: integer, description: "When in the hour that was.", config: *optional}
      - {name: n_values, data_type: bigint, description: How many there are.}

  - name: input_attributes
    description: One row per number or category that describes a whole stay. A code with no concept names its feature.
    columns:
      - *stay_id
      - *source
      - *code
      - *unit
      - {name: value, data_type: double, description: "A number, before conversion.", config: *optional}
      - {name: category, data_type: string, description: Or a category., config: *optional}
      - {name: measured_seconds, data_type: bigint, description: When it was measured; 0 if it was recorded on arrival.}
      - *known
      - *rejection

  - name: input_diagnoses
    description: One row per stay and diagnosis of its patient, past or future.
    columns:
      - *stay_id
      - {name: code, data_type: string, description: "The ICD version and code, as in `10:I509`."}
      - {name: known_seconds, data_type: bigint, description: When it became available.}

  - name: input_reports
    description: One row per stay and radiology report of its patient.
    columns:
      - *stay_id
      - {name: text, data_type: string, description: The report.}
      - *measured
      - *known
