{{ config(materialized='cached_view') }}

{% set measured, clinical = measured_features(), clinical_features('dynamic') %}
{% for feature in filtered_clinical() if not measured.get(feature) and feature not in clinical %}
    {% do clinical.append(feature) %}
{% endfor %}
{% set state = with_origin(ref('int_clinical_state')) %}
{% set total = exact_sum('readings.total') %}

-- One row per stay, landmark, hour and feature, for all stays: the values that stood at the landmark, combined.
select
    readings.stay_id,
    spans.landmark_hours,
    cast(spans.hour as integer) as hour,
    readings.feature,
    {{ aggregated('readings.feature', measured.items() | selectattr(1) | map('first') | list, {
        'mean': total ~ ' / sum(readings.n_values)',
        'sum': total,
        'highest': 'max(readings.highest)',
        'last': latest('readings.last_value', 'readings.hour * 3600 + readings.last_second'),
    }) }} as value,
    cast(sum(readings.n_values) as bigint) as n_values
from {{ with_origin(ref('int_readings')) }} as readings
inner join {{ hours_before_landmarks() }} as spans on {{ span_hour('readings') }} = spans.hour
where
    {{ setting('timeseries') }} and readings.verdict is null
    {% if clinical %}and readings.feature not in ({{ quoted_list(clinical) }}){% endif %}
    and {{ is_in_any_span('readings') }}
    and readings.known_hour <= readings.origin_hour + spans.landmark_hours
    and coalesce(readings.revised_hour > readings.origin_hour + spans.landmark_hours, true)
group by readings.stay_id, spans.landmark_hours, spans.hour, readings.feature
{% if clinical and setting('timeseries') %}
    union all
    -- A treatment or score has, for each hour, what was known at its end.
    select stay_id, landmark_hours, hour, feature, value, 1 as n_values
    from (
        select
            {% for name in clinical %}
                cast(state.{{ name }} as double) as {{ name }},
            {% endfor %}
            state.stay_id,
            spans.landmark_hours,
            cast(spans.hour as integer) as hour
        from {{ state }} as state
        inner join {{ hours_before_landmarks() }} as spans on state.hour - 1 - state.origin_hour = spans.hour
        where state.hour between 1 and state.origin_hour + {{ setting('landmark_hours') | last }}
    ) as hours
    unpivot (value for feature in ({{ clinical | join(', ') }}))
{% endif %}
