{{ config(materialized='ephemeral') }}

-- The person is `uniquepid`. Their hospital stays within one year cannot be ordered, so the id breaks that tie.
select
    patientunitstayid as stay_id,
    uniquepid as patient_id,
    row_number() over (
        partition by uniquepid
        order by hospitaldischargeyear asc, patienthealthsystemstayid asc, hospitaladmitoffset desc, patientunitstayid asc
    ) as stay_number,
    unitdischargeoffset * 60 as end_seconds,
    case when replace(age, ' ', '') = '>89' then 90 else try_cast(age as double) end as age,
    case lower(gender) when 'female' then 'F' when 'male' then 'M' else gender end as sex, -- as the other data sets spell it
    ethnicity as race,
    hospitalid as hospital,
    unittype as unit,
    case
        when lower(unitdischargestatus) = 'expired' and lower(hospitaldischargestatus) = 'alive' then 'contradictory_status'
        when unitdischargeoffset > hospitaldischargeoffset then 'left_unit_after_hospital'
        when hospitaladmitoffset > 0 then 'entered_unit_before_hospital'
    end as anomaly
from {{ ref('raw_eicu__patient') }}
