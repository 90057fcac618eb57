{{ config(materialized='ephemeral') }}

-- Codes are often assigned after discharge, so one without a time is never taken for history unasked.
select
    facts.stay_id,
    concat(try_cast(facts.icd_version as integer) || ':', replace(upper(facts.code), '.', '')) as code,
    coalesce(
        greatest({{ custom_seconds('diagnoses') }}, {{ custom_known_seconds('diagnoses') }}),
        case
            when {{ setting('diagnoses_are_history') }} then 0
            else {{ fail("'A row of diagnoses has no time, and codes are often assigned after discharge. Give it hours or a time "
                ~ "(its stay then needs a start_time), set diagnoses_are_history if all were known before the stay, or turn icd off.'") }}
        end
    ) as known_seconds
from {{ ref('raw_custom__diagnoses') }} as facts
inner join {{ ref('stg_custom__starts') }} as stays on facts.stay_id = stays.stay_id
where facts.code is not null
