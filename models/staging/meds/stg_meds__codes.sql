{{ config(materialized='cached_table') }}

{% set concepts = meds_concepts() %}

-- One row per measured code in the data, with its feature. What follows the mapped code is its unit.
with codes as (
    select
        code,
        bool_and({{ is_bare_date('time') }}) as has_dates_alone
    from {{ ref('raw_meds__data') }}
    group by code
    having {{ is_covered('code', concepts) }} or ({{ setting('unmapped_features') }} and count(numeric_value) > 0)
)

select
    codes.code,
    codes.has_dates_alone,
    coalesce(mapped.concept, codes.code) as feature,
    {{ code_below('codes.code', concepts) }} as unit,
    coalesce(concepts.kind = 'static', false) as is_static,
    {{ covering_code('codes.code', setting('concept_codes')) }} is null as is_mimic_item
from codes
left join {{ map_rows(concepts, 'code', 'concept') }} as mapped on {{ covering_code('codes.code', concepts) }} = mapped.code
left join {{ all_concepts() }} as concepts on mapped.concept = concepts.concept
