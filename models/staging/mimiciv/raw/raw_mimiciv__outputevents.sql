{{ config(materialized='raw_table') }}

select * from {{ source('mimiciv', 'outputevents') }}
where {{ is_mapped('itemid', 'outputevents') }}
