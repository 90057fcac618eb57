{{ config(materialized='cached_table') }}

-- One row per stay, for the tables that give timestamps.
select
    stay_id,
    min(start_time) as start_time,
    bool_or(has_zones) as has_zones,
    bool_or(has_stay_id) as has_stay_ids,
    count(min(start_time)) over () > 0 as has_start_times
from {{ ref('raw_custom__stays') }}
group by stay_id
