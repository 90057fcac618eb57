-- One row per stay, landmark, hour and feature, for all stays: the mean of the values kept.
with parts as (
    select
        readings.*,
        concepts.part_of
    from {{ ref('int_readings') }} as readings
    inner join {{ ref('concepts') }} as concepts on readings.feature = concepts.concept
    where readings.verdict is null and readings.part_seconds is not null
),

part_counts as (
    select
        part_of,
        count(*) as n_parts
    from {{ ref('concepts') }}
    group by part_of
),

-- A total, such as the Glasgow Coma Scale's, needs every part at one time.
totals as (
    select
        parts.stay_id,
        parts.landmark_hours,
        parts.hour,
        parts.part_of as feature,
        {{ exact_sum('cast(parts.total as double) / parts.n_values') }} as total,
        1 as n_values
    from parts
    inner join part_counts on parts.part_of = part_counts.part_of
    group by parts.stay_id, parts.landmark_hours, parts.hour, parts.part_of, parts.part_seconds, part_counts.n_parts
    having count(*) = part_counts.n_parts
),

-- A total that the source charts itself joins those that are added up here.
timed as (
    select
        stay_id,
        landmark_hours,
        hour,
        feature,
        total,
        n_values
    from {{ ref('int_readings') }}
    where verdict is null and (part_seconds is not null or feature in (select part_of from part_counts))
    union all
    select * from totals
)

select
    stay_id,
    landmark_hours,
    hour,
    feature,
    cast(total as double) / n_values as value,
    n_values
from {{ ref('int_readings') }}
where verdict is null and part_seconds is null and feature not in (select part_of from part_counts where part_of is not null)
union all
select
    stay_id,
    landmark_hours,
    hour,
    feature,
    cast(sum(total) as double) / sum(n_values) as value,
    cast(sum(n_values) as bigint) as n_values
from timed
group by stay_id, landmark_hours, hour, feature
