{{ config(materialized='ephemeral') }}

-- A long table fills `feature` and `value`, and a wide one the `number:` columns. Both are timed once per row.
{% set chosen = [] %}
{% for name in setting('measurement_columns') or [] %}{% do chosen.append(plain_name(name)) %}{% endfor %}

with timed as not materialized (
    select
        facts.*,
        case when stays.stay_id is not null then {{ custom_seconds('measurements') }} end as measured_seconds,
        {{ custom_seconds('measurements', 'known_') }} as known_seconds
    from {{ ref('raw_custom__measurements') }} as facts
    left join {{ ref('stg_custom__starts') }} as stays on facts.stay_id = stays.stay_id
),

wide as not materialized (
    select
        stay_id,
        measured_seconds,
        known_seconds,
        columns('^number:')
    from timed
),

stacked as not materialized (
    select
        stay_id,
        feature as name,
        unit,
        value,
        measured_seconds,
        known_seconds
    from timed
    where {{ 'feature in (' ~ quoted_list(chosen) ~ ')' if chosen else 'feature is not null or value is not null' }}
    union all by name
    select
        stay_id,
        substr(name, length('number:') + 1) as name,
        value,
        measured_seconds,
        known_seconds
    from wide
    unpivot (value for name in (columns('^number:')))
),

-- Where some results of a feature say when they became known, one that does not may have come at any time.
reported as (
    select distinct name from stacked
    where
        known_seconds is not null
        -- This spares a table with no such column a second pass.
        and (select count(known_hours) + count(known_time) > 0 from {{ ref('raw_custom__measurements') }})
)

select
    stay_id,
    'feature' as source,
    coalesce({{ custom_feature('name') }}, '') as code,
    unit,
    nullif(value, 'nan') as value,
    measured_seconds,
    known_seconds,
    case
        when name is null then 'no_feature'
        when known_seconds is null and name in (select reported.name from reported) then 'no_known_time'
    end as rejection
from stacked
