{{ config(materialized='cached_view') }}

{{ input_table('diagnoses', switch='icd') }}
