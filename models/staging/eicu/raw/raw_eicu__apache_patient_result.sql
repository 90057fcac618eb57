{{ config(materialized='raw_table') }}

select
    patientunitstayid as stay_id,
    apachescore,
    predictedhospitalmortality
from {{ source('eicu', 'apachePatientResult') }}
where apacheversion = 'IVa'
