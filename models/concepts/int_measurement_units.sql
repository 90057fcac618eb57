{{ config(materialized='shared_table') }}

{{ units_stated_in(ref('input_measurements'), unmapped_measurement()) }}
