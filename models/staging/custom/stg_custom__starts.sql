-- One row per stay, for the tables that give timestamps.
select
    stay_id,
    start_time,
    count(start_time) over () > 0 as has_start_times
from {{ ref('raw_custom__stays') }}
