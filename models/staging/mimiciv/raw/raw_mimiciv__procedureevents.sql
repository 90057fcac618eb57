{{ config(materialized='raw_table') }}

select * from {{ source('mimiciv', 'procedureevents') }}
where {{ is_mapped('itemid', 'procedureevents') }}
