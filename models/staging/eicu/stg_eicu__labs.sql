{{ config(materialized='ephemeral') }}

-- `labresult` claims the system's unit, but is at times unconverted, or converted the wrong way. So the hospital's own
-- number and unit come first. Their spellings are countless: under one that is new to us, `labresult` has to do.
with labs as (
    select
        lab.*,
        lab.reported is not null and units.labname is not null as is_as_reported,
        case when is_as_reported then lab.reported else coalesce(lab.labresult, lab.reported) end as number,
        coalesce(lab.labresultrevisedoffset, lab.labresultoffset) as entered_offset
    from {{ ref('raw_eicu__lab') }} as lab
    left join {{ ref('stg_eicu__lab_units') }} as units
        on lab.labname = units.labname and lab.labmeasurenameinterface = units.labmeasurenameinterface
)

select
    patientunitstayid as stay_id,
    'lab' as source,
    labname as code,
    case when is_as_reported then labmeasurenameinterface else labmeasurenamesystem end as unit,
    -- A deficit is a negative excess, with whichever sign it is filed.
    case when labname = 'Base Deficit' then 0 - abs(number) else number end as value,
    labresultoffset * 60 as measured_seconds,
    greatest(labresultoffset, labresultrevisedoffset) * 60 as known_seconds,
    -- One draw can be entered several times. Each entry holds until the next.
    min(greatest(labresultoffset, labresultrevisedoffset) * 60) over (
        partition by patientunitstayid, labname, labresultoffset
        order by entered_offset
        range between 1 following and unbounded following
    ) as superseded_seconds
from labs
