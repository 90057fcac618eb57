-- One row per code that this data set can send, with its concept's range. A concept's own name is a code too.
with codes as (
    select
        source,
        code,
        concept,
        coalesce(feature, concept) as feature
    from {{ ref('code_map') }}
    where dataset = {{ quoted(setting('dataset')) }}
    union all
    select
        'feature' as source,
        concept as code,
        concept,
        concept as feature
    from {{ ref('concepts') }}
)

select
    codes.*,
    concepts.unit,
    concepts.low,
    concepts.high,
    concepts.part_of is not null or codes.concept in (select part_of from {{ ref('concepts') }}) as keeps_time,
    -- Null for most codes, which spares their values a lookup.
    case when codes.concept in (select concept from {{ ref('unit_conversions') }}) then codes.concept end as concept_to_convert
from codes
left join {{ ref('concepts') }} as concepts on codes.concept = concepts.concept
