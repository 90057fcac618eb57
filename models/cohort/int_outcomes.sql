{{ config(materialized='cached_table') }}

-- One row per stay: the first event of the chosen outcome. At a tie, a cause comes before a censoring.
with events as (
    select * from {{ ref('input_events') }}
    union all
    select * from {{ ref('int_predicate_events') }}
),

ranked as (
    select
        events.stay_id,
        events.event_seconds,
        rules.code,
        rules.is_event_free_after,
        row_number() over (
            partition by events.stay_id
            order by events.event_seconds, rules.code = 0, rules.code, rules.event
        ) as position
    from events
    inner join {{ ref('int_outcome_rules') }} as rules on events.event = rules.event
    where events.event_seconds is not null
)

-- With no dated event, all that is known is that the patient was there until the stay ended.
select
    stays.stay_id,
    coalesce(ranked.event_seconds, stays.end_seconds) as outcome_seconds,
    coalesce(ranked.code, 0) as code,
    coalesce(ranked.is_event_free_after, false) as is_event_free_after
from {{ ref('input_stays') }} as stays
left join ranked on stays.stay_id = ranked.stay_id and ranked.position = 1
