{{ config(materialized='raw_table') }}

select * from {{ source('mcmed', 'visits') }}
