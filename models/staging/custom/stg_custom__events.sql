{{ config(materialized='ephemeral') }}

-- A stay whose event is empty is censored.
select
    stay_id,
    coalesce({{ event_key('event') }}, '') as event,
    try_cast({{ elapsed_seconds('duration_hours', duration_unit()) }} as bigint) as event_seconds
from {{ ref('raw_custom__stays') }}
