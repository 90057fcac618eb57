{{ config(materialized='cached_table') }}

-- One row per mapped lab and hospital's unit that the seeds know, whether or not it suits that lab.
with written as (
    select
        labname,
        labmeasurenameinterface as unit
    from {{ ref('raw_eicu__lab') }}
    where {{ is_mapped('labname', 'lab') }}
    union by name
    select unit from {{ all_concepts() }} as concepts
    union by name
    select unit from {{ all_conversions() }} as conversions
),

spelled as (
    select
        *,
        {{ spelling_of('unit') }} as spelling
    from written
)

select
    labname,
    unit as labmeasurenameinterface
from spelled
where spelling is not null
qualify labname is not null and bool_or(labname is null) over (partition by spelling)
