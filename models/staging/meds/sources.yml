sources:
  - name: meds
    description: A data set in MEDS form, 0.3 or 0.4. The defaults fit MIMIC-IV's; docs/meds.md explains them.
    schema: "{{ target.schema }}_files"
    config:
      enabled: "{{ target.name == 'meds' }}"
      meta:
        settings:
          split_by: {choices: [person, files]}
          columns: {type: map, default: {}}
          start_codes: {type: text, many: true, default: [ICU_ADMISSION]}
          end_codes: {type: text, many: true, default: [ICU_DISCHARGE]}
          admission_codes: {type: text, many: true, default: [HOSPITAL_ADMISSION], nullable: true}
          discharge_codes: {type: text, many: true, default: [HOSPITAL_DISCHARGE]}
          died_codes: {type: text, many: true, default: [HOSPITAL_DISCHARGE//DIED], nullable: true}
          death_codes: {type: text, many: true, default: [MEDS_DEATH]}
          outcome_codes: {type: map, default: {}}
          censoring_codes: {type: text, many: true}
          concept_codes: {type: map, default: {}}
          item_codes: {type: text, many: true, default: [LAB, LAB//RESULT], nullable: true}
          static_codes:
            type: map
            default: {GENDER: sex, ICU_ADMISSION: unit, HOSPITAL_ADMISSION: admission_type//admission_location}
          diagnosis_codes: {type: text, many: true, default: [DIAGNOSIS//ICD]}
          report_codes: {type: text, many: true}
    tables:
      - name: data
        config:
          meta:
            published_as: folder data/ of Parquet files
            options: [columns]
            summary: |
              select 'commonest codes, by their first part: ' || string_agg(format('{} {:,}', kind, n), '; ' order by n desc, kind), false
              from (select split_part(code, '//', 1) as kind, count(*) as n from checked group by 1 order by 2 desc, 1 limit 40)
        columns:
          - &subject_id {name: subject_id, data_type: bigint, config: {meta: {aliases: [patient_id]}}}
          - {name: time, data_type: timestamp}
          - {name: code, data_type: varchar}
          - {name: numeric_value, data_type: float, config: &optional {meta: {optional: true}}}
          - {name: text_value, data_type: varchar, config: *optional}
          - {name: stay_id, data_type: varchar, config: {meta: {optional: true, aliases: [icustay_id]}}}
      - name: subject_splits
        config: {meta: {needed_if: {split_by: files}, published_as: metadata/subject_splits.parquet}}
        columns:
          - *subject_id
          - {name: split, data_type: varchar}
