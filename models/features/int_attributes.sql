{{ config(materialized='cached_table') }}

-- Every attribute from 24 h before the stay, under each landmark, with a verdict if it is unusable there.
with attributes as (
    select * from {{ ref('input_attributes') }}
    {{ own_statics() }}
),

named as (
    {{ as_features('attributes', 'given.code', units=ref('int_attribute_units')) }}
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
        when named.available_seconds >= greatest(landmarks.landmark_hours * 3600, 1) then 'known_after_landmark'
        when named.verdict is null and stays.age >= 18 and named.number < adults.low then 'out_of_range'
        when named.verdict != 'not_a_number' or named.category is null then named.verdict
    end as verdict
from named
left join {{ ref('input_stays') }} as stays on named.stay_id = stays.stay_id
left join {{ seed_rows('adult_ranges', ['concept']) }} as adults on named.feature = adults.concept
cross join {{ landmarks() }}
where coalesce(named.measured_seconds, 0) between -24 * 3600 and greatest(landmarks.landmark_hours * 3600 - 1, 0)
