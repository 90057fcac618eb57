{{ config(materialized='ephemeral') }}

-- There is no time of the draw, and the order's can follow the result's: a lab counts when its result came.
select
    labs.csn as stay_id,
    'labs' as source,
    labs.component_name as code,
    labs.component_units as unit,
    labs.value,
    {{ seconds_between('visits.arrival_time', 'labs.result_time') }} as measured_seconds
from {{ ref('raw_mcmed__labs') }} as labs
left join {{ ref('stg_mcmed__visits') }} as visits on labs.csn = visits.stay_id
