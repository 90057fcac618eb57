{{ config(materialized='raw_table') }}

select
    csn,
    component_name,
    component_units,
    result_time,
    coalesce(try_cast(component_value as double), {{ bounded_number('component_value') }}) as value
from {{ source('mcmed', 'labs') }}
where {{ is_wanted('component_name', 'labs') }}
