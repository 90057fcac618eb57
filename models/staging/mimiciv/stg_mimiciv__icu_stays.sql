{{ config(materialized='cached_table') }}

-- One row per ICU stay, with its admission and patient. Left joins: a stay that lacks either is counted, not lost.
select
    icustays.*,
    admissions.* exclude (subject_id, hadm_id),
    patients.* exclude (subject_id),
    case
        when admissions.deathtime is not null or admissions.hospital_expire_flag then 'died'
        when not admissions.hospital_expire_flag then 'alive'
    end as status,
    coalesce(admissions.deathtime, admissions.dischtime) as status_time
from {{ ref('raw_mimiciv__icustays') }} as icustays
left join {{ ref('raw_mimiciv__admissions') }} as admissions on icustays.hadm_id = admissions.hadm_id
left join {{ ref('raw_mimiciv__patients') }} as patients on icustays.subject_id = patients.subject_id
