{{ config(materialized='cached_table') }}

-- One row per stay and code known when the stay began.
select distinct
    stay_id,
    code
from {{ ref('input_diagnoses') }}
where known_seconds <= 0 and code is not null
