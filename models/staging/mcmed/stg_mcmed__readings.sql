{{ config(materialized='ephemeral') }}

select * from {{ ref('raw_mcmed__numerics') }}
