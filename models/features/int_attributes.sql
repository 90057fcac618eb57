{{ config(materialized='cached_table') }}

-- Every attribute from 24 h before the stay, under each landmark, with a verdict if it is unusable there.
with attributes as (
    select * from {{ ref('input_attributes') }}
    {{ own_statics() }}
),

named as (
    {{ as_attributes('attributes') }}
)

select
    named.stay_id,
    landmarks.landmark_hours,
    named.feature,
    named.number as value,
    named.category,
    named.measured_seconds,
    case
        -- What is recorded on arrival is known even at landmark 0.
        when named.available_seconds >= greatest((named.origin_hour + landmarks.landmark_hours) * 3600, 1)
            then 'known_after_landmark'
        when named.verdict != 'not_a_number' or named.category is null then named.verdict
    end as verdict
from {{ with_origin('named') }} as named
cross join {{ landmarks() }}
where
    {{ setting('static') }}
    and coalesce(named.measured_seconds, 0)
    between -24 * 3600 and greatest((named.origin_hour + landmarks.landmark_hours) * 3600 - 1, 0)
