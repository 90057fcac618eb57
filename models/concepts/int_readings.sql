{{ config(materialized='cached_view') }}

-- Readings of every origin, usable or not. One stay, feature and hour may have rows of several.
select
    *,
    false as is_total
from {{ ref('int_measurements_reduced') }}
union all
select
    stay_id,
    feature,
    hour,
    known_hour,
    coalesce(is_known_after_exit, false) as is_known_after_exit,
    null as revised_hour,
    false as is_revised_after_exit,
    verdict,
    total,
    lowest,
    highest,
    last_value,
    last_second,
    n_values,
    false as is_total
from {{ ref('input_readings') }}
union all
select
    stay_id,
    feature,
    hour,
    known_hour,
    is_known_after_exit,
    revised_hour,
    is_revised_after_exit,
    null as verdict,
    value as total,
    value as lowest,
    value as highest,
    value as last_value,
    last_second,
    1 as n_values,
    true as is_total
from {{ ref('int_totals') }}
