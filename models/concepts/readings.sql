{{ config(materialized='cached_view') }}

select
    stay_id,
    feature,
    hour,
    known_hour,
    revised_hour,
    {{ exact_sum('total') }} as total,
    cast(sum(n_values) as bigint) as n_values,
    min(lowest) as lowest,
    max(highest) as highest,
    {{ latest('last_value', 'last_second') }} as last_value
from {{ ref('int_readings') }}
where verdict is null and coalesce(revised_hour > known_hour, true)
group by stay_id, feature, hour, known_hour, revised_hour
