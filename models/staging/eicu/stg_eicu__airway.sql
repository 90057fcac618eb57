{{ config(materialized='ephemeral') }}

{% set kinds = ['ventilated', 'noninvasive_ventilation'] %}

-- Ventilation and tracheostomy. No one file has them for most stays, so the latest word of any counts.
with charted as (
    select stay_id, concept, text, value, measured_seconds, known_seconds from {{ ref('stg_eicu__charting') }}
    where concept in ('airway_device', 'ventilator_setting')
    union all by name
    select *, 'airway_device' as concept from {{ ref('raw_eicu__respiratory_care') }}
),

devices as (
    select * from charted
    where concept = 'airway_device'
),

records as (
    select stay_id, code, value, measured_seconds, known_seconds, false as is_charted from {{ ref('stg_eicu__notes') }}
    where code in ({{ quoted_list(kinds) }})
    union all
    select stay_id, code, said, measured_seconds, known_seconds, true as is_charted
    from {{ rows_that_say('devices', 'airway_device') }}
    union all by name
    select distinct stay_id, 'setting' as code, 1 as value, measured_seconds, known_seconds, true as is_charted from charted
    where concept = 'ventilator_setting' and value > 0
),

-- A ventilator works through a tube or a mask: the last word known says which.
judged as (
    select
        *,
        arg_max(value, (measured_seconds, value)) filter (code = 'noninvasive_ventilation') over (
            partition by stay_id order by greatest(measured_seconds, known_seconds)
        ) = 1 as is_by_mask
    from records
)

select
    stay_id,
    'feature' as source,
    case when code != 'setting' then code when is_by_mask then 'noninvasive_ventilation' else 'ventilated' end as code,
    value,
    case when judged.code != 'tracheostomy' then 'airway' end as series,
    measured_seconds,
    known_seconds,
    case when is_charted and judged.code != 'tracheostomy' then measured_seconds + 14 * 3600 end as ended_seconds
from judged
