{{ config(materialized='cached_view') }}

{% set features = state_features() %}
{% set none_left = "cast('inf' as double)" %}

-- One row per stay and hour at which a named feature's latest value may change. The row holds until `last_hour`.
with known as (
    select
        stay_id,
        feature,
        greatest(known_hour, 0) as from_hour,
        case when revised_hour is not null and not is_revised_after_exit then greatest(revised_hour, 0) end as until_hour,
        hour * 3600 + last_second as measured_seconds,
        last_value as value
    from {{ ref('int_readings') }}
    where verdict is null and not is_known_after_exit and hour >= -7 * 24 and feature in ({{ quoted_list(features) }})
),

arrivals as (
    select stay_id, feature, from_hour as hour, measured_seconds, value from known
    where until_hour is null
    union all
    select stay_id, feature, from_hour as hour, null as measured_seconds, null as value from known
    where until_hour is not null
    union all
    select stay_id, feature, until_hour as hour, null as measured_seconds, null as value from known
    where until_hour is not null
),

lasting as (
    select distinct
        stay_id,
        feature,
        hour,
        max(measured_seconds) over so_far as measured_seconds,
        {{ latest('value', 'measured_seconds') }} over so_far as value
    from arrivals
    window so_far as (partition by stay_id, feature order by hour)
),

-- The few values that are later revised compete only while they stand.
candidates as (
    select * from lasting
    union all
    select lasting.stay_id, lasting.feature, lasting.hour, known.measured_seconds, known.value
    from lasting
    inner join known on lasting.stay_id = known.stay_id and lasting.feature = known.feature
    where known.until_hour is not null and lasting.hour >= known.from_hour and lasting.hour < known.until_hour
),

changes as (
    select stay_id, feature, hour, coalesce({{ latest('value', 'measured_seconds') }}, {{ none_left }}) as value
    from candidates
    group by stay_id, feature, hour
    union all
    select stay_id, null as feature, 0 as hour, null as value from {{ ref('input_stays') }}
)

select
    changes.stay_id,
    changes.hour,
    {% for feature in features %}
        nullif(
            {{ carried('max(case when changes.feature = ' ~ quoted(feature) ~ ' then changes.value end)') }} over by_hour,
            {{ none_left }}
        ) as {{ quoted_name(feature) }},
    {% endfor %}
    coalesce(
        lead(changes.hour) over by_hour - 1, greatest(cast(ceil(stays.end_seconds / 3600) as bigint), changes.hour)
    ) as last_hour
from changes
inner join {{ ref('input_stays') }} as stays on changes.stay_id = stays.stay_id
group by changes.stay_id, changes.hour, stays.end_seconds
window by_hour as (partition by changes.stay_id order by changes.hour)
