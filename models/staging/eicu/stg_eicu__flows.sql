{{ config(materialized='ephemeral') }}

-- Fluids and urine. A volume of dialysis says that it was given.
select
    stay_id,
    source,
    code,
    case when code = 'renal_replacement' then 1 else value end as value,
    measured_seconds,
    known_seconds,
    case when code = 'renal_replacement' then measured_seconds + 6 * 3600 end as ended_seconds
from {{ rows_that_say(ref('raw_eicu__intake_output'), 'intakeOutput') }} as cells
where code != 'renal_replacement' or cells.value != 0
