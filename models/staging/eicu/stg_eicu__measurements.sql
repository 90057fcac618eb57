{{ config(materialized='ephemeral') }}

with labs as (
    select
        patientunitstayid as stay_id,
        'lab' as source,
        labname as code,
        labmeasurenamesystem as unit,
        labresult as value,
        labresultoffset * 60 as measured_seconds,
        greatest(labresultoffset, labresultrevisedoffset) * 60 as known_seconds,
        coalesce(labresultrevisedoffset, labresultoffset) * 60 as entered_seconds
    from {{ ref('raw_eicu__lab') }}
)

-- One draw can be entered several times. Each entry holds until the next.
select
    * exclude (entered_seconds),
    min(known_seconds) over (
        partition by stay_id, code, measured_seconds
        order by entered_seconds
        range between 1 following and unbounded following
    ) as superseded_seconds
from labs
