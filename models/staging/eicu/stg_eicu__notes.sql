{{ config(materialized='ephemeral') }}

-- What physicians tick in their notes and plans.
with ticked as (
    {% for name, kind in {
        'treatment': 'treatment', 'care_plan_general': 'carePlanGeneral',
        'past_history': 'pastHistory', 'admission_dx': 'admissionDx',
    }.items() %}
        {{ 'union all' if not loop.first }}
        select * from {{ rows_that_say(ref('raw_eicu__' ~ name), kind) }}
    {% endfor %}
)

select
    stay_id,
    source,
    code,
    said as value,
    measured_seconds,
    known_seconds,
    -- A plan is entered only when it changes, so a word on the airway stands until the next. Other treatments have no
    -- word for their end. The rest is history, which stands for good.
    measured_seconds + 3600 * case code when 'vasopressor' then 6 when 'renal_replacement' then 24 end as ended_seconds
from ticked
