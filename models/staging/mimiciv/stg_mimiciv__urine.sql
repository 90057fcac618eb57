{{ config(materialized='ephemeral') }}

-- What was put in to rinse the bladder comes out with the urine, and is taken off.
select
    stay_id,
    'feature' as source,
    'urine_output' as code,
    case when concept = 'bladder_irrigant' then -abs(value) else value end as value,
    measured_seconds,
    known_seconds
from ({{ item_rows('outputevents', ['urine_output', 'bladder_irrigant']) }})
