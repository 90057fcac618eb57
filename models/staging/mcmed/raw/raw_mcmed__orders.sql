{{ config(materialized='raw_table') }}

select
    csn,
    procedure_name as text,
    order_time,
    first_admin_time
from {{ source('mcmed', 'orders') }}
where order_type ilike 'medication%' and {{ matches_any('procedure_name', 'drug') }}
