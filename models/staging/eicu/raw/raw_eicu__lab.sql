{{ config(materialized='raw_table') }}

select
    patientunitstayid,
    labname,
    labmeasurenamesystem,
    labmeasurenameinterface,
    labresultoffset,
    labresultrevisedoffset,
    labresult,
    coalesce(try_cast(labresulttext as double), {{ bounded_number('labresulttext') }}) as reported
from {{ source('eicu', 'lab') }}
where {{ is_wanted('labname', 'lab') }}
