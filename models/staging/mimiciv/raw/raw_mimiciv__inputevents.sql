{{ config(materialized='raw_table') }}

select * from {{ source('mimiciv', 'inputevents') }}
where {{ is_mapped('itemid', 'inputevents') }}
