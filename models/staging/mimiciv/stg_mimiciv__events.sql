{{ config(materialized='ephemeral') }}

with stays as (
    select
        *,
        lead(intime) over (partition by subject_id, hadm_id order by intime, stay_id) as next_intime
    from {{ ref('stg_mimiciv__icu_stays') }}
),

endings as (
    select
        stay_id,
        status,
        {{ seconds_between('intime', 'status_time') }} as status_seconds,
        {{ seconds_between('intime', 'outtime') }} as unit_end_seconds,
        {{ seconds_between('intime', 'next_intime') }} as next_start_seconds,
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
),

-- An admission's last ICU stay stands for it.
live_discharges as (
    select * from stays
    where status = 'alive' and next_intime is null and dischtime is not null
),

-- Planned admissions, and observation that never became an admission, are no readmissions.
unplanned_admissions as (
    select admissions.*
    from {{ ref('raw_mimiciv__admissions') }} as admissions
    inner join {{ named_concepts(ref('raw_mimiciv__admissions'), 'admission_type', 'admission_type') }} as kinds
        on admissions.admission_type = kinds.text and kinds.concept = 'unplanned_admission'
)

{{ icu_events('endings') }}
union all
{{ unit_exit_events('endings') }}
union all
select
    stay_id,
    'live_hospital_exit' as event,
    {{ seconds_between('intime', 'dischtime') }} as event_seconds
from live_discharges
union all
select
    exits.stay_id,
    'readmission' as event,
    min({{ seconds_between('exits.intime', 'later.admittime') }}) as event_seconds
from live_discharges as exits
inner join unplanned_admissions as later
    on exits.subject_id = later.subject_id and exits.hadm_id != later.hadm_id and exits.dischtime < later.admittime
group by exits.stay_id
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
