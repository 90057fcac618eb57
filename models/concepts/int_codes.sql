{{ config(materialized='cached_table') }}

-- One row per code that this data set can send, with its concept's range. A concept's own name is a code too.
with concepts as (
    select * from {{ all_concepts() }} as concepts
),

codes as (
    select
        source,
        code,
        concept,
        coalesce(feature, concept) as feature
    from {{ codes_of(setting('dataset')) }} as code_map
    union all
    select
        'feature' as source,
        concept as code,
        concept,
        concept as feature
    from concepts
)

select
    codes.*,
    concepts.kind,
    concepts.unit,
    concepts.low,
    concepts.high,
    concepts.part_of is not null as is_part,
    -- Null for most codes, which spares their values a lookup.
    case
        when codes.concept in (
            select concept from {{ all_conversions() }} as conversions
            where unit is null
        ) then codes.concept
    end as concept_to_convert
from codes
left join concepts on codes.concept = concepts.concept
