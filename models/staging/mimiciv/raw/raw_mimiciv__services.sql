{{ config(materialized='raw_table') }}

select * from {{ source('mimiciv', 'services') }}
