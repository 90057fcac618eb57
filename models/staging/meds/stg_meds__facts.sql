{{ config(materialized='cached_table') }}

-- The few rows that make stays, outcomes and static features, apart from the many measurements.
select *
from {{ ref('raw_meds__data') }}
where {{ is_covered('code', fact_codes()) }}
