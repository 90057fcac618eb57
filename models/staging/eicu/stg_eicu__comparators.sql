{{ config(materialized='ephemeral') }}

-- A missing number is -1.
select
    stay_id,
    'apache_iva' as comparator,
    nullif(apachescore, -1) as score,
    nullif(predictedhospitalmortality, -1) as risk
from {{ ref('raw_eicu__apache_patient_result') }}
where coalesce(score, risk) is not null
