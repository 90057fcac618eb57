select patient_id
from {{ ref('cohort') }}
group by patient_id
having count(distinct split) > 1
