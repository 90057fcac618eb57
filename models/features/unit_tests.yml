# Each rule at its boundary, under the ICU defaults: six windows of 4 h that end at 24 h (86400 s).
unit_tests:
  - name: a_reading_counts_if_in_the_span_and_standing_at_the_landmark
    model: int_hourly
    given:
      - input: ref('int_readings')
        format: csv
        rows: |
          stay_id,hour,known_hour,revised_hour,verdict,total,n_values
          1,0,1,,,10,1
          1,0,24,,,600,3
          1,23,24,25,,60,1
          2,-1,0,,,50,1
          2,24,25,,,50,1
          3,0,25,,,50,1
          4,0,1,24,,50,1
          5,0,1,,out_of_range,50,1
    expect:
      rows: [{stay_id: 1, hour: 0, value: 152.5, n_values: 4}, {stay_id: 1, hour: 23, value: 60, n_values: 1}]

  - name: hours_weigh_the_same_in_their_window
    model: int_windows
    given:
      - input: ref('int_hourly')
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
      - {input: ref('int_codes'), rows: []}
      - {input: ref('int_conversions'), rows: []}
      - {input: ref('int_attribute_units'), rows: []}
      - {input: ref('adult_ranges'), rows: []}
      - {input: ref('input_stays'), rows: []}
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
