{{ config(materialized='raw_table') }}

{% set texts = (setting('diagnosis_codes') or []) + (setting('report_codes') or []) %}

-- Only the codes that a setting names.
select *
from {{ source('meds', 'data') }}
where
    {{ is_covered('code', fact_codes() + texts + meds_concepts() | list) }}
    or ({{ setting('unmapped_features') }} and numeric_value is not null)
