{{ config(materialized='ephemeral') }}

select * from {{ ref('stg_eicu__labs') }}
union all by name
select
    * exclude (text, concept, is_measurement),
    -- Nurses have one cell for litres a minute and for per cent. From 21 up it could be either.
    case when code = 'O2 L/%|O2 L/%' and value >= 21 then 'flow_or_percent' end as rejection
from {{ ref('stg_eicu__charting') }}
where is_measurement
