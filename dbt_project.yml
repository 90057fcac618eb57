name: survhouse
profile: survhouse
require-dbt-version: ">=1.11.0"

# The target names the data set, and only its staging folder is part of the project.
model-paths:
  - "models/staging/{{ target.name }}"
  - models/inputs
  - models/cohort
  - models/features
  - models/summaries
test-paths: [tests/sql]

flags:
  send_anonymous_usage_stats: false

on-run-start: "{{ start_build() }}"
on-run-end: "{{ finish_build(results) }}"

models:
  +materialized: cached_table

seeds:
  +full_refresh: true
  +post-hook: "{{ fingerprint_seed() }}"

unit_tests:
  +enabled: "{{ env_var('SURVHOUSE_UNIT_TESTS', '0') == '1' }}"

vars:
  # Every SQL setting; docs/settings.md explains them. A data set's sources.yml changes defaults and adds its own.
  survhouse_settings:
    raw_dir: {type: text}
    radiology_dir: {type: text}
    files: {type: map, default: {}}
    preset: {type: text}

    max_hours: {type: integer, default: 24, min: 1, max: 8760}
    num_windows: {type: integer, default: 6, min: 1, max: 8760}
    window_size_hours: {type: integer, default: 4, min: 1, max: 8760}
    landmark_hours: {type: integer, many: true, min: 0}
    lookback_hours: {type: integer, default: 0, min: 0, max: 8760}
    max_horizon_hours: {type: number, default: 240, min: 0, required: true}
    outcome: {type: text, default: death}

    min_age: {type: number, default: 18, min: 0, max: 90, nullable: true}
    max_age: {type: number, min: 0}
    first_stay_only: {type: boolean, default: false}
    cohort_filter: {type: text}
    min_stay_hours: {type: number, default: 0, min: 0}
    require_at_risk: {type: boolean, default: true}

    split_by: {type: text, default: person, choices: [person]}
    train: {type: number, default: 0.70, min: 0, max: 1}
    val: {type: number, default: 0.15, min: 0, max: 1}
    test: {type: number, default: 0.15, min: 0, max: 1}
    seed: {type: integer, default: 42}
    val_groups: {type: text, many: true}
    test_groups: {type: text, many: true}

    timeseries: {type: boolean, default: true}
    static: {type: boolean, default: true}
    icd: {type: boolean, default: true}
    radiology: {type: boolean, default: false}
    features: {type: text, many: true}
    unmapped_features: {type: boolean, default: false}
