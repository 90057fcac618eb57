{{ config(materialized='ephemeral') }}

select
    facts.stay_id,
    facts.text,
    {{ custom_seconds('reports') }} as measured_seconds,
    {{ custom_known_seconds('reports') }} as known_seconds
from {{ ref('raw_custom__reports') }} as facts
inner join {{ ref('stg_custom__starts') }} as stays on facts.stay_id = stays.stay_id
