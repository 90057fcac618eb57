{{ config(materialized='ephemeral') }}

-- DIAGNOSIS//ICD//10//I509 becomes 10:I509. A code with a bare date is known when that day ends.
select
    spans.stay_id,
    replace({{ code_below('data.code', setting('diagnosis_codes')) }}, '//', ':') as code,
    {{ seconds_between('spans.start_time', 'data.time') }}
    + 86400 * cast({{ is_bare_date('data.time') }} as integer) as known_seconds
from {{ ref('raw_meds__data') }} as data
inner join {{ ref('stg_meds__spans') }} as spans on data.subject_id = spans.subject_id
-- One stamped at the very start may be the stay's own, dated back to admission.
where {{ is_covered('data.code', setting('diagnosis_codes')) }} and data.time < spans.start_time
