{{ config(materialized='cached_view') }}

{{ input_table('outcomes') }}
