{{ config(materialized='ephemeral') }}

-- MEDS has no specimen ids, and may stamp a specimen's type some minutes before its results. So a gas is of the latest
-- specimen that was typed by then, if that is recent.
with specimens as (
    select distinct
        stay_id,
        measured_seconds
    from {{ ref('stg_meds__values') }}
    where feature = 'specimen_type'
),

gases as (
    select
        gases.*,
        case when gases.measured_seconds - specimens.measured_seconds <= 10 * 60 then specimens.measured_seconds end as specimen
    from (
        select * from {{ ref('stg_meds__values') }}
        where feature in ('pao2', 'specimen_type')
    ) as gases
    asof left join specimens on gases.stay_id = specimens.stay_id and gases.measured_seconds >= specimens.measured_seconds
),

measured as not materialized (
    select
        stay_id,
        'feature' as source,
        feature as code,
        unit,
        value,
        measured_seconds,
        known_seconds,
        is_mimic_item,
        specimen,
        {{ says_arterial('text_value') }} as is_arterial,
        feature = 'gcs_verbal' and {{ says_intubated('text_value') }} as is_intubated
    from (
        select * from {{ ref('stg_meds__values') }}
        where not is_static and feature not in ('pao2', 'specimen_type')
        union all by name
        select * from gases
    )
),

with_gases as not materialized (
    {{ with_arterial_oxygen('measured', "(code = 'pao2' and is_mimic_item)", "(code = 'specimen_type')") }}
)

{{ with_intubation('with_gases', "code = 'gcs_verbal' and is_mimic_item") }}
