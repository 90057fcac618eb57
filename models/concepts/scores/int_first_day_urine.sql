{{ config(materialized='ephemeral') }}

-- The first 24 hours' total, as it stood each time that more of it became known.
with entries as (
    select stay_id, greatest(known_hour, 24) as known_hour, value from {{ ref('int_treatment_records') }}
    where feature = 'urine_output' and verdict is null and origin != 'interface' and hour between 0 and 23
),

totals as (
    select stay_id, known_hour, sum({{ as_whole('value * 1e3') }}) as microlitres from entries
    group by stay_id, known_hour
)

select
    stay_id,
    0 as hour,
    known_hour,
    lead(known_hour) over in_turn - 1 as last_hour,
    cast(sum(microlitres) over in_turn as double) / 1e3 as first_day_urine
from totals
window in_turn as (partition by stay_id order by known_hour)
