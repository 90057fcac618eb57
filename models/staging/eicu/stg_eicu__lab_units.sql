{{ config(materialized='cached_table') }}

-- One row per mapped lab and hospital's unit that the seeds know, whether or not it suits that lab.
with stated as (
    select distinct
        labname,
        labmeasurenameinterface
    from {{ ref('raw_eicu__lab') }}
    where {{ is_mapped('labname', 'lab') }}
),

known as (
    select unit from {{ all_concepts() }} as concepts
    union
    select unit from {{ all_conversions() }} as conversions
)

select * from stated
where {{ spelling_of('labmeasurenameinterface') }} in (select {{ spelling_of('known.unit') }} from known)
