{{ config(materialized='ephemeral') }}

-- A long table fills `feature` and `value`, and a wide one the `number:` columns. Both are timed once per row.
with timed as not materialized (
    select
        facts.*,
        case when stays.stay_id is not null then {{ custom_seconds('measurements') }} end as measured_seconds,
        {{ custom_seconds('measurements', 'known_') }} as known_seconds
    from {{ ref('raw_custom__measurements') }} as facts
    left join {{ ref('stg_custom__starts') }} as stays on facts.stay_id = stays.stay_id
),

wide as (
    select
        stay_id,
        measured_seconds,
        known_seconds,
        columns('^number:')
    from timed
),

stacked as (
    select
        stay_id,
        feature as name,
        unit,
        value,
        measured_seconds,
        known_seconds
    from timed
    where feature is not null or value is not null
    union all by name
    select
        stay_id,
        substr(name, length('number:') + 1) as name,
        value,
        measured_seconds,
        known_seconds
    from wide
    unpivot (value for name in (columns('^number:')))
)

select
    stay_id,
    'feature' as source,
    coalesce({{ custom_feature('name') }}, '') as code,
    unit,
    nullif(value, 'nan') as value,
    measured_seconds,
    known_seconds,
    case when name is null then 'no_feature' end as rejection
from stacked
