{{ config(materialized='raw_table') }}

select * from {{ source('mcmed', 'split_val') }}
