{{ config(materialized='shared_table') }}

-- One row per stay with sepsis. Its onset is when the last of the antibiotic, the culture and the rise in SOFA became known.
with facts as (
    select distinct stay_id, feature, measured_seconds, known_hour from {{ ref('int_treatment_records') }}
    where feature in ('antibiotic', 'culture') and verdict is null and origin != 'interface' and value > 0
),

suspicions as (
    select
        drugs.stay_id,
        true as has_culture,
        least(drugs.measured_seconds, cultures.measured_seconds) as seconds,
        greatest(drugs.known_hour, cultures.known_hour) as known_hour
    from facts as drugs
    inner join facts as cultures on drugs.stay_id = cultures.stay_id
    where
        drugs.feature = 'antibiotic' and cultures.feature = 'culture'
        and drugs.measured_seconds - cultures.measured_seconds between -24 * 3600 and 72 * 3600
    union
    select stay_id, false as has_culture, measured_seconds as seconds, known_hour from facts
    where feature = 'antibiotic'
),

sofas as (
    select stay_id, hour, {{ 'coalesce(sofa, 0)' if sepsis_columns() else 0 }} as points from {{ ref('int_hourly_scores') }}
    where stay_id in (select stay_id from suspicions) and {{ sepsis_columns() | length > 0 }}
),

-- A rise is over the lowest SOFA of the 48 hours before. Before the stay, SOFA counts as 0.
rises as (
    select
        stay_id,
        hour,
        points - case
            when hour < 48 then 0
            else min(points) over (partition by stay_id order by hour rows between 48 preceding and current row)
        end >= 2 as has_risen
    from sofas
),

next_rises as (
    select
        stay_id,
        hour,
        min(case when has_risen then hour end) over (partition by stay_id order by hour desc rows unbounded preceding)
            as rise_hour
    from rises
)

select
    suspicions.stay_id,
    min(case when has_culture then greatest(rise_hour, known_hour) end) as sepsis3,
    min(greatest(rise_hour, known_hour)) filter (where not has_culture) as sepsis_by_antibiotics
from suspicions
inner join next_rises
    on suspicions.stay_id = next_rises.stay_id and greatest({{ hour_of('seconds') }} + 1 - 48, 0) = next_rises.hour
where rise_hour <= {{ hour_of('seconds') }} + 1 + 24
group by suspicions.stay_id
