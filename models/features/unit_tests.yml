# Each rule at its boundary, under the ICU defaults: six windows of 4 h that end at 24 h (86400 s).
unit_tests:
  - name: values_count_if_in_span_in_range_and_known_before_the_landmark
    model: int_readings
    given:
      - &codes
        input: ref('int_codes')
        rows: [{source: s, code: c, feature: pulse, low: 10, high: 300}]
      - &conversions
        input: ref('unit_conversions')
        rows: []
      - input: ref('input_measurements')
        format: csv
        rows: |
          stay_id,source,code,value,measured_seconds,known_seconds,superseded_seconds
          1,s,c,10,0,,
          1,s,c,300,3599,86399,
          1,s,c,50,3600,,86400
          1,s,c,60,86399,,
          2,s,c,50,-1,,
          2,s,c,50,86400,,
          3,s,c,9.99,0,,
          3,s,c,300.01,0,,
          4,s,c,50,0,86400,
          5,s,c,50,0,,86399
          6,s,c,50,,,
    expect:
      rows:
        - {stay_id: 1, hour: 0, verdict: null, value: 155, n_values: 2}
        - {stay_id: 1, hour: 1, verdict: null, value: 50, n_values: 1}
        - {stay_id: 1, hour: 23, verdict: null, value: 60, n_values: 1}
        - {stay_id: 3, hour: 0, verdict: out_of_range, value: null, n_values: 2}
        - {stay_id: 4, hour: 0, verdict: known_after_landmark, value: null, n_values: 1}
        - {stay_id: 5, hour: 0, verdict: revised, value: null, n_values: 1}
        - {stay_id: 6, hour: -1, verdict: no_time, value: null, n_values: 1}

  - name: a_total_needs_all_its_parts_at_one_time
    model: int_hourly
    given:
      - input: ref('concepts')
        rows: [{concept: a, part_of: total}, {concept: b, part_of: total}]
      - input: ref('int_readings')
        rows:
          - {stay_id: 1, feature: a, exact_seconds: 0, value: 1, n_values: 1}
          - {stay_id: 1, feature: b, exact_seconds: 0, value: 5, n_values: 1}
          - {stay_id: 1, feature: a, exact_seconds: 1, value: 4, n_values: 2}
    expect:
      rows: [{feature: a, value: 3}, {feature: b, value: 5}, {feature: total, value: 6}]

  - name: hours_weigh_the_same_in_their_window
    model: windows
    given:
      - input: ref('hourly')
        rows:
          - {landmark_hours: 24, hour: 0, value: 10, n_values: 60}
          - {landmark_hours: 24, hour: 3, value: 20, n_values: 1}
          - {landmark_hours: 24, hour: 4, value: 30, n_values: 1}
          - {landmark_hours: 24, hour: 23, value: 40, n_values: 1}
    expect:
      rows: [{window_index: 0, value: 15}, {window_index: 1, value: 30}, {window_index: 5, value: 40}]

  - name: attributes_count_from_a_day_before_the_stay
    model: int_attributes
    given:
      - *codes
      - *conversions
      - input: ref('input_attributes')
        rows:
          - {stay_id: 1, value: 1, measured_seconds: -86401}
          - {stay_id: 2, value: 1, measured_seconds: -86400, known_seconds: 86399}
          - {stay_id: 3, value: 1, measured_seconds: 0, known_seconds: 86400}
          - {stay_id: 4, category: x, measured_seconds: 0}
    expect:
      rows: [{stay_id: 2, verdict: null}, {stay_id: 3, verdict: known_after_landmark}, {stay_id: 4, verdict: null}]

  - name: history_is_what_was_known_on_arrival
    model: int_history
    given:
      - input: ref('input_diagnoses')
        rows: [{code: past, known_seconds: 0}, {code: future, known_seconds: 1}, {code: undated}]
    expect:
      rows: [{code: past}]

  - name: a_report_signed_at_the_landmark_is_unseen
    model: reports
    given:
      - input: ref('cohort')
        rows: [{stay_id: 1, landmark_hours: 24}]
      - input: ref('input_reports')
        rows:
          - {stay_id: 1, text: seen, measured_seconds: 0, known_seconds: 86399}
          - {stay_id: 1, text: late, measured_seconds: 0, known_seconds: 86400}
          - {stay_id: 1, text: early, measured_seconds: -1, known_seconds: 5}
    expect:
      rows: [{text: seen}]
