{{ config(materialized='cached_table') }}

-- One row per visit. ED_LOS is in hours. A visit sent home that ended in death is contradictory.
select
    csn as stay_id,
    *,
    cast(round(ed_los * 3600) as bigint) as los_seconds,
    coalesce({{ seconds_between('arrival_time', 'departure_time') }}, los_seconds) as departure_seconds,
    case lower(trim(ed_dispo))
        when 'discharge' then 'home'
        when 'inpatient' then 'ward'
        when 'icu' then 'icu'
        when 'observation' then 'observation'
    end as destination,
    coalesce(destination = 'home' and dc_dispo ilike 'expired%', false) as is_contradictory
from {{ ref('raw_mcmed__visits') }}
