sources:
  - name: mimiciv
    description: MIMIC-IV 2.2 or 3.1, and MIMIC-IV-Note 2.2.
    schema: "{{ target.schema }}_files"
    config:
      enabled: "{{ target.name == 'mimiciv' }}"
      meta:
        settings:
          split_by: {choices: [person, year_group]}
        presets:
          survbench:
            outcome: survbench
            require_at_risk: false
            min_stay_hours: 24
            first_stay_only: true
            features: [
              heart_rate, sbp, dbp, resp_rate, temperature, spo2, gcs_verbal, creatinine, chloride, bicarbonate,
              calcium, bun, hemoglobin, hematocrit, platelets, wbc, glucose, sodium, potassium, magnesium,
              lactate, anion_gap,
            ]
    tables:
      - name: patients
        columns:
          - {name: subject_id, data_type: bigint}
          - {name: gender, data_type: varchar}
          - {name: anchor_age, data_type: double}
          - {name: anchor_year, data_type: integer}
          - {name: anchor_year_group, data_type: varchar}
          - {name: dod, data_type: date}
      - name: admissions
        columns:
          - {name: subject_id, data_type: bigint}
          - {name: hadm_id, data_type: bigint}
          - {name: admittime, data_type: timestamp}
          - {name: dischtime, data_type: timestamp}
          - {name: deathtime, data_type: timestamp}
          - {name: admission_type, data_type: varchar}
          - {name: admission_location, data_type: varchar}
          - {name: race, data_type: varchar}
          - {name: hospital_expire_flag, data_type: boolean}
      - name: icustays
        columns:
          - {name: subject_id, data_type: bigint}
          - {name: hadm_id, data_type: bigint}
          - {name: stay_id, data_type: bigint}
          - {name: first_careunit, data_type: varchar}
          - {name: intime, data_type: timestamp}
          - {name: outtime, data_type: timestamp}
      - name: chartevents
        config: {meta: {needed_if: {timeseries: true, static: true}}}
        columns:
          - {name: stay_id, data_type: bigint}
          - {name: charttime, data_type: timestamp}
          - {name: storetime, data_type: timestamp}
          - {name: itemid, data_type: varchar}
          - {name: value, data_type: varchar}
          - {name: valuenum, data_type: double}
      - name: labevents
        config: {meta: {needed_if: {timeseries: true}}}
        columns:
          - {name: subject_id, data_type: bigint}
          - {name: specimen_id, data_type: bigint}
          - {name: itemid, data_type: varchar}
          - {name: charttime, data_type: timestamp}
          - {name: storetime, data_type: timestamp}
          - {name: value, data_type: varchar}
          - {name: valuenum, data_type: double}
          - {name: valueuom, data_type: varchar}
          - {name: comments, data_type: varchar}
      - name: diagnoses_icd
        config: {meta: {needed_if: {icd: true}}}
        columns:
          - {name: hadm_id, data_type: bigint}
          - {name: icd_code, data_type: varchar}
          - {name: icd_version, data_type: integer}
      - name: radiology
        config: {meta: {needed_if: {radiology: true}, folder: radiology_dir}}
        columns:
          - {name: subject_id, data_type: bigint}
          - {name: charttime, data_type: timestamp}
          - {name: storetime, data_type: timestamp}
          - {name: text, data_type: varchar}
