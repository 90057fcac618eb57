{{ config(materialized='cached_table') }}

{% set horizon = 'cast(' ~ setting('max_horizon_hours') ~ ' as double)' %}

-- An event at the horizon is an event. A later one, or an ending after which none can come, is (horizon, 0).
with timed as (
    select
        cohort.stay_id,
        cohort.landmark_hours,
        outcomes.code,
        outcomes.is_event_free_after,
        cast(outcomes.outcome_seconds as double) / 3600 as hours
    from {{ ref('cohort') }} as cohort
    inner join {{ ref('int_outcomes') }} as outcomes on cohort.stay_id = outcomes.stay_id
)

select
    stay_id,
    landmark_hours,
    case when is_event_free_after then {{ horizon }} else least(hours, {{ horizon }}) end as duration_hours,
    case when hours > {{ horizon }} then 0 else code end as event
from timed
