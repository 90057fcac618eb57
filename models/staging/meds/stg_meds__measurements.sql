{{ config(materialized='ephemeral') }}

-- With no specimen ids, the gases of one moment are one specimen.
with measured as not materialized (
    select
        stay_id,
        'feature' as source,
        feature as code,
        unit,
        value,
        measured_seconds,
        known_seconds,
        is_mimic_item,
        measured_seconds as specimen,
        {{ says_arterial('text_value') }} as is_arterial,
        feature = 'gcs_verbal' and {{ says_intubated('text_value') }} as is_intubated
    from {{ ref('stg_meds__values') }}
    where not is_static
),

with_gases as not materialized (
    {{ with_arterial_oxygen('measured', "(code = 'pao2' and is_mimic_item)", "(code = 'specimen_type')") }}
)

{{ with_intubation('with_gases', "code = 'gcs_verbal' and is_mimic_item") }}
