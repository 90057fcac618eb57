{{ config(materialized='cached_table') }}

-- An organ donor's admission repeats the death, so take the first.
with deaths as (
    select
        subject_id,
        min(coalesce(deathtime, dischtime)) as first_death_time
    from {{ ref('raw_mimiciv__admissions') }}
    where deathtime is not null or hospital_expire_flag
    group by subject_id
)

-- One row per ICU stay, with its admission and patient. Left joins: a stay that lacks either is counted, not lost.
select
    icustays.*,
    admissions.* exclude (subject_id, hadm_id),
    patients.* exclude (subject_id),
    deaths.first_death_time,
    case
        when admissions.deathtime is not null or admissions.hospital_expire_flag then 'died'
        when deaths.first_death_time < icustays.intime then 'died'
        when not admissions.hospital_expire_flag then 'alive'
    end as status,
    case when status = 'died' then deaths.first_death_time else admissions.dischtime end as status_time
from {{ ref('raw_mimiciv__icustays') }} as icustays
left join {{ ref('raw_mimiciv__admissions') }} as admissions on icustays.hadm_id = admissions.hadm_id
left join {{ ref('raw_mimiciv__patients') }} as patients on icustays.subject_id = patients.subject_id
left join deaths on icustays.subject_id = deaths.subject_id
