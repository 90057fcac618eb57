{{ config(materialized='ephemeral') }}

with stays as (
    select * from {{ ref('stg_mimiciv__icu_stays') }}
),

endings as (
    select
        stay_id,
        status,
        {{ seconds_between('intime', 'status_time') }} as status_seconds,
        {{ seconds_between('intime', 'outtime') }} as unit_end_seconds,
        status = 'alive' or status_time > outtime as left_unit_alive,
        hospital_expire_flag as flagged_dead
    from stays
),

-- `dod` has no time. Unless a later admission gives one, use the middle of what is left of that day.
survivors as (
    select
        stays.stay_id,
        {{ seconds_between('stays.intime', 'stays.dischtime') }} as discharge_seconds,
        {{ seconds_between('stays.intime', 'stays.dod') }} as day_seconds,
        {{ seconds_between('stays.intime', 'stays.first_death_time') }} as death_seconds,
        stays.dod < cast(stays.dischtime as date) as is_contradictory
    from stays
    where stays.status is distinct from 'died'
)

{{ icu_events('endings') }}
union all
select
    stay_id,
    'death_after_discharge' as event,
    case
        when death_seconds >= discharge_seconds then death_seconds
        else (greatest(day_seconds, discharge_seconds) + day_seconds + 86400) // 2
    end as event_seconds
from survivors
where not is_contradictory
union all
-- `dod` is looked up for a year after discharge.
select
    stay_id,
    'follow_up_end' as event,
    discharge_seconds + case when is_contradictory then 0 else 365 * 86400 end as event_seconds
from survivors
