{{ config(materialized='cached_table') }}

with present as (
    select distinct
        feature,
        'dynamic' as kind
    from {{ ref('windows') }}
    union all
    select distinct
        feature,
        'static' as kind
    from {{ ref('statics') }}
    where value is not null
    union all
    select distinct
        feature,
        'category' as kind
    from {{ ref('statics') }}
    where category is not null
),

units as (
    select distinct
        feature,
        unit
    from {{ ref('int_codes') }}
)

select
    present.feature,
    present.kind,
    case when present.feature = 'age' then 'years' else coalesce(units.unit, stated.unit) end as unit
from present
left join units on present.feature = units.feature
left join {{ ref('units') }} as stated
    on present.feature = stated.feature and present.kind = stated.kind and stated.concept_unit is null
