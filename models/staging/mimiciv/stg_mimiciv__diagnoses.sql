{{ config(materialized='ephemeral') }}

-- Codes are assigned after discharge, so those of the stay's own admission are never history, whatever its times say.
select
    stays.stay_id,
    diagnoses.icd_version || ':' || trim(diagnoses.icd_code) as code,
    case
        when admissions.dischtime is not null
            then {{ seconds_between('stays.intime', 'greatest(admissions.admittime, admissions.dischtime)') }}
    end as known_seconds
from {{ ref('stg_mimiciv__icu_stays') }} as stays
inner join {{ ref('raw_mimiciv__admissions') }} as admissions
    on stays.subject_id = admissions.subject_id and stays.hadm_id != admissions.hadm_id
inner join {{ ref('raw_mimiciv__diagnoses_icd') }} as diagnoses on admissions.hadm_id = diagnoses.hadm_id
