sources:
  - name: mcmed
    description: MC-MED 1.0.0 or 1.0.1, emergency department visits.
    schema: "{{ target.schema }}_files"
    config:
      enabled: "{{ target.name == 'mcmed' }}"
      meta:
        settings:
          max_hours: {default: 3}
          num_windows: {default: 3}
          window_size_hours: {default: 1}
          max_horizon_hours: {default: 24}
          outcome: {default: disposition}
          min_stay_hours: {default: 0.5}
          split_by: {choices: [person, files]}
          split_files: {type: text, default: random, choices: [random, chrono]}
        presets:
          survbench:
            outcome: survbench
            require_at_risk: false
            max_hours: 6
            num_windows: 6
            unmapped_features: true
    tables:
      - name: visits
        columns:
          - {name: MRN, data_type: bigint}
          - {name: CSN, data_type: bigint}
          - {name: Age, data_type: double}
          - {name: Gender, data_type: varchar}
          - {name: Race, data_type: varchar}
          - {name: Ethnicity, data_type: varchar}
          - {name: Means_of_arrival, data_type: varchar}
          - {name: Triage_Temp, data_type: double}
          - {name: Triage_HR, data_type: double}
          - {name: Triage_RR, data_type: double}
          - {name: Triage_SpO2, data_type: double}
          - {name: Triage_SBP, data_type: double}
          - {name: Triage_DBP, data_type: double}
          - {name: Triage_acuity, data_type: varchar}
          - {name: ED_dispo, data_type: varchar}
          - {name: ED_LOS, data_type: double}
          - {name: DC_dispo, data_type: varchar}
          - {name: Arrival_time, data_type: timestamp}
          - {name: Dispo_time, data_type: timestamp}
          - {name: Departure_time, data_type: timestamp}
      - name: numerics
        config: &timeseries {meta: {needed_if: {timeseries: true}}}
        columns:
          - {name: CSN, data_type: bigint}
          - {name: Source, data_type: varchar}
          - {name: Measure, data_type: varchar}
          - {name: Value, data_type: double}
          - {name: Time, data_type: timestamp}
      - name: labs
        config: *timeseries
        columns:
          - {name: CSN, data_type: bigint}
          - {name: Result_time, data_type: timestamp}
          - {name: Component_name, data_type: varchar}
          - {name: Component_value, data_type: varchar}
          - {name: Component_units, data_type: varchar}
      - name: pmh
        config: {meta: {needed_if: {icd: true}}}
        columns:
          - {name: MRN, data_type: bigint}
          - {name: Noted_date, data_type: timestamp}
          - {name: CodeType, data_type: varchar}
          - {name: Code, data_type: varchar}
      - name: rads
        config: {meta: {needed_if: {radiology: true}}}
        columns:
          - {name: CSN, data_type: bigint}
          - {name: Result_time, data_type: timestamp}
          - {name: Study, data_type: varchar}
          - {name: Impression, data_type: varchar}
      - name: split_train
        config: {meta: {needed_if: {split_by: files}, file: "split_{split_files}_train", has_header: false}}
        columns: [{name: CSN, data_type: bigint}]
      - name: split_val
        config: {meta: {needed_if: {split_by: files}, file: "split_{split_files}_val", has_header: false}}
        columns: [{name: CSN, data_type: bigint}]
      - name: split_test
        config: {meta: {needed_if: {split_by: files}, file: "split_{split_files}_test", has_header: false}}
        columns: [{name: CSN, data_type: bigint}]
      - name: orders
        config:
          meta:
            needed_for: [
              vasopressor, norepinephrine_rate, epinephrine_rate, phenylephrine_rate, dopamine_rate, dobutamine_rate,
              vasopressin_rate, antibiotic,
            ]
        columns:
          - {name: CSN, data_type: bigint}
          - {name: Order_time, data_type: timestamp}
          - {name: Order_type, data_type: varchar}
          - {name: Procedure_name, data_type: varchar}
          - {name: First_admin_time, data_type: timestamp}
