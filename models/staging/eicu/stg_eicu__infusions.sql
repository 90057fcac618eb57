{{ config(materialized='ephemeral') }}

-- Pressors and sedatives. A name's last bracket is its unit. In mL/h, or with no unit, a drug runs at an unknown dose.
with given as (
    select
        infusions.*,
        regexp_extract(lower(infusions.text), '\(([^()]*)\)\s*$', 1) as rate_unit,
        case
            when infusions.weight between 20 and 500 then infusions.weight
            when patient.admissionweight between 20 and 500 then patient.admissionweight
        end as kilograms
    from {{ rows_that_say(ref('raw_eicu__infusion_drug'), 'drug') }} as infusions
    left join {{ ref('raw_eicu__patient') }} as patient on infusions.stay_id = patient.patientunitstayid
    where infusions.code != 'antibiotic'
)

select
    stay_id,
    source,
    code,
    case
        when rate <= 0 then rate
        when code in ('vasopressor', 'sedated') then 1
        when code = 'vasopressin_rate' then rate / case rate_unit when 'units/min' then 1 when 'units/hr' then 60 end
        else rate / case rate_unit when 'mcg/kg/min' then 1 when 'mcg/min' then kilograms when 'mcg/hr' then 60 * kilograms end
    end as value,
    -- One drug is charted under several names. Sedatives share a concept, and are told apart by their first word.
    case when code = 'sedated' then regexp_extract(lower(text), '[a-z]+') else 'infusion' end as series,
    measured_seconds,
    measured_seconds + 6 * 3600 as ended_seconds,
    case when rate is null then 'no_rate' when text ilike 'volume%' then 'not_an_infusion' end as rejection
from given
