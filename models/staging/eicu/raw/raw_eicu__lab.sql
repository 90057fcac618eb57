{{ config(materialized='raw_table') }}

select
    patientunitstayid,
    labname,
    labmeasurenamesystem,
    labresultoffset,
    labresultrevisedoffset,
    coalesce(labresult, {{ bounded_number('labresulttext') }}) as labresult
from {{ source('eicu', 'lab') }}
where {{ is_wanted('labname', 'lab') }}
