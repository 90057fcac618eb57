# Each rule at its boundary, under the ICU defaults: landmark 24 h (86400 s), horizon 240 h (864000 s).
unit_tests:
  - name: first_event_wins_and_a_cause_beats_a_censoring
    model: int_outcomes
    given:
      - input: ref('input_stays')
        rows: [{stay_id: 1}, {stay_id: 2}, {stay_id: 3, end_seconds: 50}]
      - input: ref('int_outcome_rules')
        rows: [{event: death, code: 1}, {event: discharge, code: 0}]
      - {input: ref('int_predicate_events'), rows: []}
      - input: ref('input_events')
        rows:
          - {stay_id: 1, event: discharge, event_seconds: 100}
          - {stay_id: 1, event: death, event_seconds: 100}
          - {stay_id: 2, event: discharge, event_seconds: 100}
          - {stay_id: 2, event: death, event_seconds: 101}
          - {stay_id: 3, event: unit_death, event_seconds: 10}
    expect:
      rows:
        - {stay_id: 1, outcome_seconds: 100, code: 1}
        - {stay_id: 2, outcome_seconds: 100, code: 0}
        - {stay_id: 3, outcome_seconds: 50, code: 0}

  - name: an_event_at_the_horizon_is_an_event
    model: labels
    given:
      - input: ref('cohort')
        rows: [{stay_id: 1}, {stay_id: 2}, {stay_id: 3}, {stay_id: 4}]
      - input: ref('int_outcomes')
        rows:
          - {stay_id: 1, outcome_seconds: 864000, code: 1}
          - {stay_id: 2, outcome_seconds: 864001, code: 1}
          - {stay_id: 3, outcome_seconds: 90000, code: 0, is_event_free_after: true}
          - {stay_id: 4, outcome_seconds: 90000, code: 0, is_event_free_after: false}
    expect:
      rows:
        - {stay_id: 1, duration_hours: 240, event: 1}
        - {stay_id: 2, duration_hours: 240, event: 0}
        - {stay_id: 3, duration_hours: 240, event: 0}
        - {stay_id: 4, duration_hours: 25, event: 0}

  - name: adults_enter_if_still_there_and_at_risk
    model: int_decisions
    given:
      - input: ref('int_candidates')
        format: sql
        rows: |
          select *, 24 as landmark_hours, 1 as patient_id, '' as sex, '' as race, '' as hospital, '' as year_group, '' as unit
          from (values (1, 18), (2, 17.9), (3, null), (4, 50), (5, 50), (6, 50)) as given (stay_id, age)
      - input: ref('int_splits')
        format: sql
        rows: select range as stay_id, 'train' as split, 'train' as patient_split from range(1, 7)
      - input: ref('cohort_filter')
        rows: []
      - input: ref('input_stays')
        rows:
          - {stay_id: 1, end_seconds: 86400}
          - {stay_id: 2, end_seconds: 86400}
          - {stay_id: 3, end_seconds: 86400}
          - {stay_id: 4, end_seconds: 86399}
          - {stay_id: 5, end_seconds: 86400}
          - {stay_id: 6}
      - input: ref('int_outcomes')
        rows:
          - {stay_id: 1, outcome_seconds: 86401}
          - {stay_id: 2, outcome_seconds: 86401}
          - {stay_id: 3, outcome_seconds: 86401}
          - {stay_id: 4, outcome_seconds: 86401}
          - {stay_id: 5, outcome_seconds: 86400}
          - {stay_id: 6, outcome_seconds: 86401}
    expect:
      rows:
        - {stay_id: 1, reason: null}
        - {stay_id: 2, reason: below_min_age}
        - {stay_id: 3, reason: missing_age}
        - {stay_id: 4, reason: left_before_landmark}
        - {stay_id: 5, reason: outcome_by_landmark}
        - {stay_id: 6, reason: missing_start_or_end}
