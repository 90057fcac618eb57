{{ config(materialized='ephemeral') }}

-- One row per mapped entry of the three files that staff fill in. Values are text, as in `50%`.
with charted as (
    select *, 'nurseCharting' as source from {{ ref('raw_eicu__nurse_charting') }}
    union all
    select *, 'physicalExam' as source from {{ ref('raw_eicu__physical_exam') }}
    union all
    select *, 'respiratoryCharting' as source from {{ ref('raw_eicu__respiratory_charting') }}
)

select
    charted.*,
    codes.concept,
    codes.kind is not null as is_measurement,
    try_cast(rtrim(charted.text, '% ') as double) as value
from charted
inner join {{ ref('int_codes') }} as codes on charted.source = codes.source and charted.code = codes.code
