{{ config(materialized='raw_table') }}

select * from {{ source('eicu', 'patient') }}
