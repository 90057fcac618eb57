{{ config(materialized='ephemeral') }}

select
    'event' as outcome,
    event,
    code,
    cause
from {{ ref('stg_custom__event_values') }}
