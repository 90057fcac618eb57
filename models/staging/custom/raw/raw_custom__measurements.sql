{{ config(materialized='raw_table') }}

-- A long table's feature names are spelled as a wide table's headers are. The regular expression is slow, and seldom needed.
select
    * replace (rtrim(
        case
            when strlen(feature) = length(feature) and not contains(feature, '  ') then replace(lower(feature), ' ', '_')
            else regexp_replace(lower(feature), '[\s\pZ]+', '_', 'g')
        end,
        '.'
    ) as feature)
from {{ source('custom', 'measurements') }}
