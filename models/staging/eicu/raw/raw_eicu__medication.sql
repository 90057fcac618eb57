{{ config(materialized='raw_table') }}

-- Every row, because any of them shows that its hospital sends this file. Many have a code and no name.
select
    patientunitstayid as stay_id,
    coalesce(drugname, 'hicl ' || drughiclseqno) as drug,
    trim(routeadmin) as route,
    drugstartoffset * 60 as measured_seconds,
    greatest(drugorderoffset, drugstartoffset) * 60 as known_seconds,
    drugstopoffset * 60 as stop_seconds
from {{ source('eicu', 'medication') }}
