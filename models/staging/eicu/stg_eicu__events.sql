{{ config(materialized='ephemeral') }}

with statuses as (
    select
        patientunitstayid as stay_id,
        lower(trim(unitdischargestatus)) as in_unit,
        lower(trim(hospitaldischargestatus)) as in_hospital,
        unitdischargeoffset * 60 as unit_end_seconds,
        hospitaldischargeoffset * 60 as hospital_end_seconds
    from {{ ref('raw_eicu__patient') }}
),

-- Expired in the unit but alive at discharge is contradictory: the status is then unknown.
endings as (
    select
        stay_id,
        unit_end_seconds,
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
