{{ config(materialized='shared_table') }}

select
    feature,
    verdict,
    cast(sum(n_values) as bigint) as n_values
from {{ ref('int_readings') }}
group by feature, verdict
