{{ config(materialized='cached_view') }}

{{ input_table('comparators', switch='scores') }}
