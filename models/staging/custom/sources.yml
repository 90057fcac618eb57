sources:
  - name: custom
    description: A user's own tables. docs/own-data.md describes them, and these settings.
    schema: "{{ target.schema }}_files"
    config:
      enabled: "{{ target.name == 'custom' }}"
      meta:
        settings:
          max_horizon_hours: {default: null}
          outcome: {default: event}
          min_age: {default: null}
          age_cap: {default: null}
          require_age: {default: false}
          split_by: {choices: [person, hospital, year_group, files]}

          columns: {type: map, default: {}}
          time_unit: {type: text, choices: &units [seconds, minutes, hours, days, weeks, months, years]}
          offset_unit: {type: text, choices: *units}
          causes: {type: map, default: {}}
          censored_values: {type: text, many: true, default: ["0"]}
          static_columns: {type: text, many: true}
          measurement_columns: {type: text, many: true}
          categorical_columns: {type: text, many: true}
          ignored_columns: {type: text, many: true}
          feature_names: {type: map, default: {}}
          diagnoses_are_history: {type: boolean, default: false}
          has_measurements: {type: boolean, default: true} # set by the absence of that file

          encoding: {type: text}
          decimal_mark: {type: text, choices: [".", ","]}
          date_format: {type: text}
          missing_values: {type: text, many: true}
          stray_words: {type: text, default: stop, choices: [stop, missing]}
    tables:
      - name: stays
        config:
          meta:
            is_sheet: true
            options: [
              columns, encoding, decimal_mark, date_format, missing_values, stray_words,
              static_columns, categorical_columns, ignored_columns,
            ]
            others:
              chosen_by: static_columns
              ignored_by: ignored_columns
              categories_by: categorical_columns
              person_names: >-
                (?x) ^(patient|pat|pt|person|subject|subj|participant|individual|member)[\W_]?(id|no|nr|num|number|code|key|\#)$
                | ^(id|patient|person|subject|participant|(unique)?pid|(patient|full)_?name|mrn|ssn)$
                | (patient|person|subject|participant|hadm|admission|encounter|visit|case|record)[\W_]?(id|number)$
                | ^(nhs|hospital)[\W_]?number$
              start_names: ^(t[\W_]?)?(start|entry|enter|begin)([\W_]?(time|hour|day|week|month|year)s?)?$|^(t_?0|time_?[01])$
              left_out: &left_out
                named like an id: >-
                  (?x) (^|[\W_])(id|mrn|csn|ssn)$ | ^(patient|subject|stay|visit|record|encounter|row)_?(id|no|number)$
                  | ^(unnamed|__index) | ^(row|row[\W_]?names?|index)$ | ^(patient|first|last|full|sur)?_?name$
                named like a date: >-
                  (?x) (^|[\W_])(date|datetime|timestamp|dob|dod)($|[\W_]) | (admit|disch|chart|store)time$
                named like free text: ^(notes?|comments?|remarks?)$
            summary: |
              select format('{:,} stays of {:,} patients', count(*), count(distinct coalesce(patient_id, stay_id))), false
              from checked
              union all
              select 'Duplicate stay ids: keep one row of each stay.', true
              from checked having count(distinct stay_id) < count(*)
              union all
              select 'values of event: ' || string_agg(format('{} ({:,})', code, n), ', ' order by code), false
              from (
                select
                  case
                    when event is null then 'empty'
                    when regexp_full_match(event, '(?i)\d([.,]0)?|true|false|yes|no|y|n') then lower(event)
                    else 'other' -- it could be anything, even a name
                  end as code,
                  count(*) as n
                from checked group by 1
              )
        columns:
          - name: stay_id
            data_type: varchar
            config:
              meta:
                is_id: true
                is_key: true
                optional: true
                is_numbered_if_absent: true
                note_if_absent: "no stay_id: the stays are numbered by row"
          - name: patient_id
            data_type: varchar
            config:
              meta:
                is_id: true
                is_key: true
                optional: true
                aliases: [patientid, subject_id, person_id, mrn]
                note_if_absent: "no patient_id: each stay is split as a patient of its own"
          - {name: duration_hours, data_type: double, config: {meta: {is_elapsed: true}}}
          - {name: exit_hours, data_type: double, config: &offset {meta: {optional: true, is_elapsed: true}}}
          - {name: event, data_type: varchar, config: {meta: {may_be_missing: true}}}
          - {name: start_time, data_type: timestamp, config: &optional {meta: {optional: true}}}
          - {name: split, data_type: varchar, config: {meta: {optional: true, is_labelled: true}}}
          - {name: age, data_type: double, config: {meta: {optional: true, is_feature: true}}}
          - {name: sex, data_type: varchar, config: &group {meta: {optional: true, is_category: true, is_labelled: true}}}
          - {name: race, data_type: varchar, config: *group}
          - {name: hospital, data_type: varchar, config: *group}
          - {name: year_group, data_type: varchar, config: *group}
          - {name: unit, data_type: varchar, config: *group}

      - name: measurements
        config:
          meta:
            is_sheet: true
            needed_if: {timeseries: true}
            if_absent: {has_measurements: false, timeseries: false, landmark_hours: [0]}
            options: [
              columns, encoding, decimal_mark, date_format, missing_values, stray_words,
              measurement_columns,
            ]
            others:
              chosen_by: measurement_columns
              unless: feature
              left_out: *left_out
            summary: |
              select format('{:,} stays', count(distinct stay_id)) || if(count(feature) > 0, format(', {:,} features', count(distinct feature)), ''), false
              from checked
        columns:
          - &stay_id {name: stay_id, data_type: varchar, config: {meta: {is_id: true, may_keep_name: true}}}
          - &hours {name: hours, data_type: double, config: {meta: {instead: time, is_elapsed: true}}}
          - &time {name: time, data_type: timestamp, config: {meta: {optional: true, is_day_end: true, may_keep_name: true, aliases: [timestamp, charttime]}}}
          - &known_hours {name: known_hours, data_type: double, config: *offset}
          - &known_time {name: known_time, data_type: timestamp, config: {meta: {optional: true, is_day_end: true, may_keep_name: true, aliases: [storetime]}}}
          - {name: feature, data_type: varchar, config: {meta: {optional: true, needs: [value], is_name: true, is_labelled: true}}}
          - {name: value, data_type: double, config: {meta: {optional: true, needs: [feature]}}}
          - {name: unit, data_type: varchar, config: {meta: {optional: true, may_keep_name: true, is_labelled: true}}}

      - name: diagnoses
        config:
          meta:
            is_sheet: true
            needed_if: {icd: true}
            if_absent: {icd: false}
            options: &options [columns, encoding, decimal_mark, date_format, missing_values]
        columns:
          - *stay_id
          - {name: code, data_type: varchar, config: {meta: {aliases: [icd_code]}}}
          - {name: icd_version, data_type: double, config: *optional}
          - {name: hours, data_type: double, config: *offset}
          - *time
          - *known_hours
          - *known_time

      - name: reports
        config:
          meta:
            is_sheet: true
            needed_if: {radiology: true}
            options: *options
        columns:
          - *stay_id
          - {name: text, data_type: varchar}
          - *hours
          - *time
          - *known_hours
          - *known_time
