name: survhouse
profile: survhouse
require-dbt-version: ">=1.11.0"

flags:
  send_anonymous_usage_stats: false

on-run-start: "{{ survhouse.start_build() }}"
on-run-end: "{{ survhouse.finish_build() }}"

# The target names the data set. Settings are variables, declared in python/survhouse/settings/study.py.
models:
  survhouse:
    staging:
      custom: {+enabled: "{{ target.name == 'custom' }}"}
      eicu: {+enabled: "{{ target.name == 'eicu' }}"}
      mcmed: {+enabled: "{{ target.name == 'mcmed' }}"}
      meds: {+enabled: "{{ target.name == 'meds' }}"}
      mimiciv: {+enabled: "{{ target.name == 'mimiciv' }}"}

seeds:
  +full_refresh: true

unit_tests:
  +enabled: "{{ target.type == 'duckdb' }}"
