{{ config(materialized='cached_table') }}

{% set chosen, measured = predicate_outcome(), dict(measured_features(), **clinical_columns()) %}
{% set names, among_names = chosen.get('names', []), chosen.get('among_names', []) %}
{% set spans, at_landmarks = state_spans(names), state_at_landmarks(among_names) %}
{% if chosen and measured %}
    {% set offered = dict(dict.fromkeys(arrival_columns() + ['hour'], 1), **measured) %}
    {% do modules.survhouse.require_offered(names, offered, chosen.what) %}
{% endif %}

-- One row per stay and landmark: the first whole hour at which the outcome's predicate holds, or the exit if that is sooner.
with arrivals as (
    select stays.stay_id, {{ arrivals() }} from {{ ref('input_stays') }} as stays
),

held as (
    select stay_id, hour, last_hour
    from {{ spans }} as spans
    inner join arrivals using (stay_id)
    where {{ requoted(chosen.get('predicate', 'false')) }}
),

first_hours as (
    {% if chosen.may_recur %}
        select stay_id, landmark_hours, min(greatest(hour, landmark_hours + 1)) as hour
        from held
        inner join {{ landmarks() }} on last_hour > landmark_hours
        group by stay_id, landmark_hours
    {% else %}
        select * from (
            select stay_id, min(hour) as hour from held
            group by stay_id
        ) as earliest
        cross join {{ landmarks() }}
    {% endif %}
),

eligible as (
    select stay_id, landmark_hours, true as is_eligible
    from {{ at_landmarks }} as at_landmarks
    inner join arrivals using (stay_id)
    where {{ requoted(chosen.get('among') or 'false') }}
)

select
    stay_id,
    landmark_hours,
    case when first_hours.hour is not null then least(first_hours.hour * 3600, stays.end_seconds) end as event_seconds,
    coalesce(eligible.is_eligible, false) as is_eligible
from first_hours
full join eligible using (stay_id, landmark_hours)
inner join {{ ref('input_stays') }} as stays using (stay_id)
