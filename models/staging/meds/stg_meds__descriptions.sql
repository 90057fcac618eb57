{{ config(materialized='cached_table') }}

{% set codes = setting('static_codes') %}

-- One row per stay and static feature, from the latest row at or before the start. A row with no time always holds.
-- Names such as `type//location` take the code's parts one each.
with latest as (
    select
        spans.stay_id,
        given.names,
        {{ code_below('facts.code', codes) }} as below,
        facts.numeric_value,
        facts.text_value
    from {{ ref('stg_meds__facts') }} as facts
    inner join {{ map_rows(codes, 'code', 'names') }} as given on {{ covering_code('facts.code', codes) }} = given.code
    inner join {{ ref('stg_meds__spans') }} as spans on facts.subject_id = spans.subject_id
    where facts.time is null or facts.time <= spans.start_time
    qualify row_number() over (
        partition by spans.stay_id, given.names
        order by facts.time desc nulls last, facts.code asc, facts.numeric_value asc, facts.text_value asc
    ) = 1
)

select
    stay_id,
    parts.name,
    numeric_value as value,
    case
        when numeric_value is not null then null
        when contains(names, '//') then nullif(split_part(below, '//', parts.position), '')
        else coalesce(below, text_value, 'yes')
    end as category
from latest
cross join unnest(string_split(names, '//')) with ordinality as parts (name, position)
