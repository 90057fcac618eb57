{{ config(materialized='raw_table') }}

select * from {{ source('custom', 'measurements') }}
