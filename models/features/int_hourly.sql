{{ config(materialized='cached_view') }}

-- One row per stay, landmark, hour and feature, for all stays: the mean of the values that stood at the landmark.
select
    readings.stay_id,
    spans.landmark_hours,
    cast(spans.hour as integer) as hour,
    readings.feature,
    {{ exact_sum('readings.total') }} / sum(readings.n_values) as value,
    cast(sum(readings.n_values) as bigint) as n_values
from {{ ref('int_readings') }} as readings
inner join {{ hours_before_landmarks() }} as spans on greatest(readings.hour, 0) = spans.hour
where
    readings.verdict is null
    and {{ is_in_any_span('readings.hour') }}
    and readings.known_hour <= spans.landmark_hours
    and coalesce(readings.revised_hour > spans.landmark_hours, true)
group by readings.stay_id, spans.landmark_hours, spans.hour, readings.feature
