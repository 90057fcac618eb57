{{ config(materialized='cached_view') }}

{{ input_table('readings', switch='timeseries') }}
