{{ config(materialized='ephemeral') }}

-- Each hour's lowest PaO2, over the latest FiO2 of the 4 hours before it that was known by the time that it was.
with ratios as (
    select
        gases.stay_id,
        gases.hour,
        gases.known_hour,
        gases.last_hour,
        round(100 * gases.lowest / {{ latest('oxygen.last_value', 'oxygen.hour * 3600 + oxygen.last_second') }}, 6) as pf_ratio
    from {{ score_readings(['pao2']) }} as gases
    inner join {{ score_readings(['fio2']) }} as oxygen on gases.stay_id = oxygen.stay_id
    where
        (gases.hour - oxygen.hour) * 3600 + gases.last_second - oxygen.last_second between 0 and 4 * 3600
        and oxygen.known_hour <= gases.known_hour
        and coalesce(oxygen.last_hour >= gases.known_hour, true)
    group by gases.stay_id, gases.hour, gases.known_hour, gases.last_hour, gases.lowest
)

select
    ratios.*,
    case when {{ respiratory_support() }} > 0 then ratios.pf_ratio end as supported_pf_ratio
from ratios
left join {{ ref('int_treatment_hours') }} as treatments
    on ratios.stay_id = treatments.stay_id and ratios.hour + 1 = treatments.hour
