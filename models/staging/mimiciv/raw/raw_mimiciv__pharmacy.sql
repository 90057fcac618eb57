{{ config(materialized='raw_table') }}

select * from {{ source('mimiciv', 'pharmacy') }}
where {{ matches_any('medication', 'drug') }}
