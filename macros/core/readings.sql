{# Measurements reduced to hours. models/concepts/concepts.yml describes the columns. #}

{% macro hour_of(seconds) -%}
    cast(floor(({{ seconds }}) / 3600) as bigint)
{%- endmacro %}


{# The aggregates that describe an hour's clean values. `second` counts from the start of that hour. #}
{% macro reading_summary(value, second, may_be_tiny=true) %}
    {{ return({
        'total': exact_sum(value, may_be_tiny),
        'lowest': 'min(' ~ value ~ ')',
        'highest': 'max(' ~ value ~ ')',
        'last_value': latest(value, second),
        'last_second': 'max(case when ' ~ value ~ ' is not null then ' ~ second ~ ' end)',
    }) }}
{% endmacro %}


{# Rows like those of `input_measurements`, with their stay's `end_seconds` and `is_known_stay`, as readings. #}
{% macro as_readings(values, codes=none, conversions=none, units=none) %}
    {% set key = 'stay_id, feature, hour, known_hour, is_known_after_exit, revised_hour, is_revised_after_exit, verdict' %}
    select
        {{ key }},
        {%- for name, aggregate in reading_summary('value', 'second').items() %}
            {{ aggregate }} as {{ name }},
        {%- endfor %}
        count(*) as n_values
    from (
        select
            stay_id,
            feature,
            {{ hour_of('measured_seconds') }} as hour,
            cast(measured_seconds - {{ hour_of('measured_seconds') }} * 3600 as integer) as second,
            {{ hour_of('available_seconds') }} + 1 as known_hour,
            coalesce(available_seconds >= end_seconds, false) as is_known_after_exit,
            {{ hour_of('superseded_seconds') }} + 1 as revised_hour,
            coalesce(superseded_seconds >= end_seconds, false) as is_revised_after_exit,
            case when is_known_stay then verdict else 'unknown_stay' end as verdict,
            case when is_known_stay and verdict is null then number end as value,
            is_part
        from ({{ as_features(values, unmapped_measurement(), codes, conversions, units) }}) as named
    ) as timed
    -- Parts of a total stay apart by their second, so that only those charted together are added up.
    group by {{ key }}, case when is_part then second end
{% endmacro %}


{# Each landmark's hours, as `hour`. The hours of the lookback join hour 0. #}
{% macro hours_before_landmarks() -%}
    (
        select landmarks.landmark_hours, landmarks.landmark_hours - steps.back as hour
        from {{ landmarks() }}
        cross join range(1, {{ setting('max_hours') }} + 1) as steps (back)
        where steps.back <= landmarks.landmark_hours
    )
{%- endmacro %}


{% macro is_in_any_span(hour) -%}
    {{ hour }} >= -{{ setting('lookback_hours') }} and {{ hour }} < {{ setting('landmark_hours') | last }}
{%- endmacro %}
