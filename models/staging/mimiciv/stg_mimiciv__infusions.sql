{{ config(materialized='ephemeral') }}

{% set drugs = [
    'norepinephrine_rate', 'epinephrine_rate', 'phenylephrine_rate', 'dopamine_rate', 'dobutamine_rate', 'vasopressin_rate',
    'vasopressor', 'sedated',
] %}

-- Pressors and sedatives. The file has a row for each rate and bag.
with given as (
    {{ item_rows('inputevents', drugs, 'starttime', 'endtime') }}
),

-- In a unit that is not listed, the drug runs at an unknown dose.
dosed as (
    select
        *,
        case
            when concept in ('vasopressor', 'sedated') then sign(rate)
            when concept = 'vasopressin_rate' then rate / case rateuom when 'units/min' then 1 when 'units/hour' then 60 end
            when rateuom = 'mcg/kg/min' then rate
            when rateuom = 'mg/kg/min' and patientweight > 1 then rate * 1000
            when rateuom = 'mcg/min' and patientweight > 1 then rate / patientweight
        end as dose
    from given
)

select
    stay_id,
    'inputevents' as source,
    itemid as code,
    -- The file works rates back from amounts: a pump set to 0.1, the edge of a SOFA band, shows as 0.10001.
    case when dose > 0 and isfinite(dose) then round(dose, 1 - cast(floor(log10(dose)) as integer)) else dose end as value,
    itemid as series,
    measured_seconds,
    known_seconds,
    -- After a new rate or an empty bag the drug runs on, but its next row may be stored hours later.
    end_seconds + case when statusdescription in ('ChangeDose/Rate', 'FinishedRunning') then 6 * 3600 else 0 end as over_seconds,
    case when over_seconds is not null then greatest(over_seconds, known_seconds) end as ended_seconds,
    case when rate is null then 'not_an_infusion' end as rejection
from dosed
