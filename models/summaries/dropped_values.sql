{{ config(materialized='cached_table') }}

-- A value without a time is counted once under each landmark, in an hour that no span has.
with spans as (
    select * from {{ hours_before_landmarks() }} as spans
    union all
    select
        landmark_hours,
        -99999 as hour
    from {{ landmarks() }}
),

doubtful as (
    select stay_id, feature, hour, known_hour, revised_hour, verdict, n_values
    from {{ ref('int_readings') }}
    where
        {{ setting('timeseries') }} and not is_total
        and (verdict is not null or known_hour > hour + 1 or revised_hour is not null)
    union all
    select stay_id, feature, hour, known_hour, null as revised_hour, verdict, 1 as n_values
    from {{ ref('int_treatment_records') }}
    where origin = 'record' and (verdict is not null or known_hour > hour + 1)
),

judged as (
    select
        readings.stay_id,
        spans.landmark_hours,
        readings.feature,
        case
            when readings.known_hour > readings.origin_hour + spans.landmark_hours then 'known_after_landmark'
            when readings.revised_hour <= readings.origin_hour + spans.landmark_hours then 'revised'
            else readings.verdict
        end as verdict,
        readings.n_values
    from {{ with_origin('doubtful') }} as readings
    inner join spans on coalesce({{ span_hour('readings') }}, -99999) = spans.hour
    where readings.hour is null or {{ is_in_any_span('readings') }}
    union all
    select
        stay_id,
        landmark_hours,
        feature,
        verdict,
        1 as n_values
    from {{ ref('int_attributes') }}
    {% for table, time in {'diagnoses': 'known_seconds', 'reports': 'measured_seconds'}.items() %}
        union all
        select
            facts.stay_id,
            landmarks.landmark_hours,
            '{{ table }}' as feature,
            'no_time' as verdict,
            1 as n_values
        from {{ ref('input_' ~ table) }} as facts
        cross join {{ landmarks() }}
        where facts.{{ time }} is null
    {% endfor %}
),

-- The values of excluded stays go with them, and `exclusions` says why.
dropped as (
    select
        judged.landmark_hours,
        judged.feature,
        judged.n_values,
        case when decisions.stay_id is null then 'unknown_stay' else judged.verdict end as reason
    from judged
    left join {{ ref('int_decisions') }} as decisions
        on judged.stay_id = decisions.stay_id and judged.landmark_hours = decisions.landmark_hours
    where decisions.reason is null
)

select
    landmark_hours,
    feature,
    reason,
    cast(sum(n_values) as bigint) as n_values
from dropped
where reason is not null
group by landmark_hours, feature, reason
order by landmark_hours, feature, reason
