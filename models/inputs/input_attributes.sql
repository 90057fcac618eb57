{{ config(materialized='cached_view') }}

{{ input_table('attributes', switch='static') }}
