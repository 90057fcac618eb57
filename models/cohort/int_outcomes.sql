{{ config(materialized='cached_view') }}

-- One row per stay and landmark, with its outcome on the outcome's own clock. At a tie, a predicate comes before the exit.
select
    endings.stay_id,
    landmarks.landmark_hours,
    least(held.event_seconds, endings.outcome_seconds) - {{ 'clocks.origin_seconds' if setting('starts_at') else 0 }}
        as outcome_seconds,
    case when held.event_seconds <= endings.outcome_seconds then 1 else endings.code end as code,
    endings.is_event_free_after,
    coalesce(held.is_eligible, false) as is_eligible
from {{ ref('int_endings') }} as endings
cross join {{ landmarks() }}
left join {{ ref('int_predicate_events') }} as held
    on endings.stay_id = held.stay_id and landmarks.landmark_hours = held.landmark_hours
left join {{ ref('int_clocks') }} as clocks on endings.stay_id = clocks.stay_id
