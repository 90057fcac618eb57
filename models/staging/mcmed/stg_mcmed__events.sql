{{ config(materialized='ephemeral') }}

-- The decision is the event. Where its time is empty, departure is the first moment it is known to be made.
select
    stay_id,
    coalesce(case when not is_contradictory then destination end, 'unknown_end') as event,
    coalesce({{ seconds_between('arrival_time', 'dispo_time') }}, departure_seconds) as event_seconds
from {{ ref('stg_mcmed__visits') }}
union all
select
    stay_id,
    'left_for_' || destination as event,
    coalesce(los_seconds, departure_seconds) as event_seconds
from {{ ref('stg_mcmed__visits') }}
where destination is not null
union all
-- The files record no death in the department.
select
    stay_id,
    case when is_contradictory or destination is null then 'unknown_unit_end' else 'unit_discharge' end as event,
    departure_seconds as event_seconds
from {{ ref('stg_mcmed__visits') }}
