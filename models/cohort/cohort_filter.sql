{{ config(materialized='cached_table') }}

{% set wanted = filter_columns() %}

-- The stays and landmarks that pass the user's predicate. It sees only what is known at the landmark.
with statics as (
    select
        stay_id,
        {% for feature, column in wanted.statics %}
            max(case when feature = {{ quoted(feature) }} then {{ column }} end) as {{ quoted_name(feature) }},
        {% endfor %}
        landmark_hours
    from {{ ref('int_statics') }}
    where feature in ({{ quoted_list(wanted.statics | map('first') | list) }})
    group by stay_id, landmark_hours
),

summaries as (
    select
        stay_id,
        {% for feature, summary in wanted.summaries %}
            {% set value = 'case when feature = ' ~ quoted(feature) ~ ' then value end' %}
            {{ exact_mean(value) if summary == 'mean' else summary ~ '(' ~ value ~ ')' }}
                as {{ quoted_name(summary ~ '_' ~ feature) }},
        {% endfor %}
        landmark_hours
    from {{ ref('int_hourly') }}
    where feature in ({{ quoted_list(wanted.summaries | map('first') | list) }})
    group by stay_id, landmark_hours
),

latest as (
    select
        state.stay_id,
        {% for feature in wanted.latest %}
            state.{{ quoted_name(feature) }},
        {% endfor %}
        landmarks.landmark_hours
    from {{ ref('int_state_changes') }} as state
    inner join {{ landmarks() }} on landmarks.landmark_hours between state.hour and state.last_hour
),

known as (
    select *
    from {{ ref('int_candidates') }}
    {% for name, columns in wanted.items() if columns %}
        left join {{ name }} using (stay_id, landmark_hours)
    {% endfor %}
)

select
    stay_id,
    landmark_hours
from known
where {{ requoted(setting('cohort_filter') or 'true') }}
