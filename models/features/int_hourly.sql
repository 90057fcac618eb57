{{ config(materialized='cached_view') }}

-- One row per stay, landmark, hour and feature, for all stays: the mean of the values kept.
with wholes as (
    select
        part_of as whole,
        count(*) as n_parts
    from {{ ref('concepts') }}
    where part_of is not null
    group by part_of
),

-- Parts, such as those of the Glasgow Coma Scale, and any totals that the source charts itself.
timed as (
    select
        readings.*,
        concepts.part_of
    from {{ ref('int_readings') }} as readings
    inner join {{ ref('concepts') }} as concepts on readings.feature = concepts.concept
    where readings.verdict is null and readings.exact_seconds is not null
),

-- A total needs every part at one time.
with_totals as (
    select
        timed.stay_id,
        timed.landmark_hours,
        timed.hour,
        timed.part_of as feature,
        cast({{ exact_sum('timed.value') }} as double) as value,
        1 as n_values
    from timed
    inner join wholes on timed.part_of = wholes.whole
    group by timed.stay_id, timed.landmark_hours, timed.hour, timed.part_of, timed.exact_seconds, wholes.n_parts
    having count(*) = wholes.n_parts
    union all
    select
        stay_id,
        landmark_hours,
        hour,
        feature,
        value,
        n_values
    from timed
)

select
    stay_id,
    landmark_hours,
    hour,
    feature,
    value,
    n_values
from {{ ref('int_readings') }}
where verdict is null and exact_seconds is null
union all
select
    stay_id,
    landmark_hours,
    hour,
    feature,
    cast({{ exact_sum('value * n_values') }} as double) / sum(n_values) as value,
    cast(sum(n_values) as bigint) as n_values
from with_totals
group by stay_id, landmark_hours, hour, feature
