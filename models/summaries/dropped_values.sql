{{ config(materialized='cached_view') }}

with judged as (
    select
        stay_id,
        landmark_hours,
        feature,
        verdict,
        n_values
    from {{ ref('int_readings') }}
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
