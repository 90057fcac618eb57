{{ config(materialized='ephemeral') }}

-- Each creatinine against each earlier one. A pair is known once both are, so a baseline never comes from the future.
with creatinines as (
    select *, hour * 3600 + last_second as measured_seconds from {{ score_readings(['creatinine']) }} as readings
),

pairs as (
    select
        later.stay_id,
        later.hour,
        greatest(later.known_hour, earlier.known_hour) as known_hour,
        least(later.last_hour, earlier.last_hour) as last_hour,
        later.highest as creatinine,
        -- Rounded, because 1.2 - 0.9 is just below 0.3.
        round(later.highest / earlier.lowest, 6) as ratio,
        case when later.measured_seconds - earlier.measured_seconds <= 48 * 3600 then round(later.highest - earlier.lowest, 6) end
            as rise
    from creatinines as later
    inner join creatinines as earlier on later.stay_id = earlier.stay_id
    where later.measured_seconds - earlier.measured_seconds between 1 and 7 * 86400
)

select
    stay_id,
    hour,
    known_hour,
    last_hour,
    max(rise) as creatinine_rise,
    max(ratio) as creatinine_ratio,
    max(case when rise >= 0.3 or ratio >= 1.5 then creatinine end) as creatinine_after_rise
from pairs
group by stay_id, hour, known_hour, last_hour
