{{ config(materialized='raw_table') }}

-- The file repeats a test for each organism and antibiotic. Those are results, which come days later.
select distinct
    subject_id,
    chartdate,
    charttime,
    concat_ws(': ', spec_type_desc, test_name) as test
from {{ source('mimiciv', 'microbiologyevents') }}
