{{ config(materialized='cached_view') }}

with steps as (
    select *
    from (
        values
        {% for reason, _, _ in exclusion_rules() %}
            ({{ loop.index }}, '{{ reason }}'),
        {% endfor %}
        (0, 'all_stays')
    ) as steps (step, reason)
),

counted as (
    select
        decisions.landmark_hours,
        steps.step,
        steps.reason,
        count(*) as stays,
        count(case when decisions.reason = steps.reason then 1 end) as excluded
    from {{ ref('int_decisions') }} as decisions
    cross join steps
    group by decisions.landmark_hours, steps.step, steps.reason
)

select
    landmark_hours,
    step,
    reason,
    excluded,
    cast(stays - sum(excluded) over (partition by landmark_hours order by step) as bigint) as remaining
from counted
order by landmark_hours, step
