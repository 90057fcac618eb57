{{ config(materialized='raw_table') }}

select * from {{ source('meds', 'subject_splits') }}
