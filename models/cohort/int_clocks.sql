{{ config(materialized='cached_table') }}

-- One row per stay that has the event at which the outcome's clock starts. Features stop at the whole hour before it.
select
    events.stay_id,
    min(events.event_seconds) as origin_seconds,
    {{ hour_of('min(events.event_seconds)') }} as origin_hour,
    {{ hour_of('min(least(events.event_seconds, stays.end_seconds))') }} as last_state_hour
from {{ ref('input_events') }} as events
inner join {{ ref('input_stays') }} as stays on events.stay_id = stays.stay_id
where {{ 'events.event = ' ~ quoted(setting('starts_at')) if setting('starts_at') else 'false' }} and events.event_seconds >= 0
group by events.stay_id
