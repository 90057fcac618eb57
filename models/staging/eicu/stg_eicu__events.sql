{{ config(materialized='ephemeral') }}

with statuses as (
    select
        patientunitstayid as stay_id,
        lower(trim(unitdischargestatus)) as in_unit,
        lower(trim(hospitaldischargestatus)) as in_hospital,
        unitdischargeoffset * 60 as unit_end_seconds,
        hospitaldischargeoffset * 60 as hospital_end_seconds,
        -- A step-down unit is no ICU. Each stay has its own clock, and the hospital admission ties them together.
        coalesce(unitstaytype, '') != 'stepdown/other' as is_icu,
        coalesce(unitdischargelocation, '') like '%ICU%' as went_to_icu,
        60 * (hospitaladmitoffset - max(case when is_icu then hospitaladmitoffset end) over later_stays) as next_start_seconds
    from {{ ref('raw_eicu__patient') }}
    window later_stays as (
        partition by patienthealthsystemstayid
        order by hospitaladmitoffset desc
        range between 1 following and unbounded following
    )
),

-- Expired in the unit but alive at discharge is contradictory: the status is then unknown.
endings as (
    select
        stay_id,
        unit_end_seconds,
        next_start_seconds,
        is_icu and not went_to_icu as left_intensive_care,
        case
            when in_hospital = 'alive' then case when coalesce(in_unit, '') != 'expired' then 'alive' end
            when 'expired' in (in_unit, in_hospital) then 'died'
        end as status,
        case
            when status = 'died'
                then least(
                    case when in_unit = 'expired' then unit_end_seconds end,
                    case when in_hospital = 'expired' then hospital_end_seconds end
                )
            else hospital_end_seconds
        end as status_seconds,
        in_unit = 'alive' or status = 'alive' as left_unit_alive,
        in_hospital = 'expired' as flagged_dead
    from statuses
)

{{ icu_events('endings') }}
union all
{{ unit_exit_events('(select * from endings where left_intensive_care)') }}
