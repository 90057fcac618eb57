{{ config(materialized='raw_table') }}

-- A long table's feature names are spelled as a wide table's headers are.
select * replace (replace(lower(feature), ' ', '_') as feature)
from {{ source('custom', 'measurements') }}
