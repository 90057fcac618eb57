{{ config(materialized='ephemeral') }}

with measured as not materialized (
    select
        *,
        feature = 'pao2' and is_mimic_item as must_be_arterial
    from {{ ref('stg_meds__values') }}
    where not is_static and feature != 'specimen_type'
),

-- MIMIC-IV's arterial and venous gases share an item id.
-- With no specimen ids, a gas is arterial if every specimen of that moment was.
arterial as (
    select
        subject_id,
        time
    from {{ ref('raw_meds__data') }}
    inner join {{ ref('stg_meds__codes') }} using (code)
    where feature = 'specimen_type'
    group by subject_id, time
    having bool_and(text_value = 'ART.')
)

select
    measured.stay_id,
    'feature' as source,
    measured.feature as code,
    measured.unit,
    measured.value,
    measured.measured_seconds,
    measured.known_seconds,
    case
        when measured.feature = 'gcs_verbal' and measured.text_value = 'No Response-ETT' then 'intubated'
        when measured.must_be_arterial and arterial.time is null then 'not_arterial'
    end as rejection
from measured
left join arterial
    on (case when measured.must_be_arterial then measured.subject_id end) = arterial.subject_id and measured.time = arterial.time
union all by name
select
    stay_id,
    'feature' as source,
    'intubated' as code,
    case when text_value = 'No Response-ETT' then 1 when value is not null then 0 end as value,
    measured_seconds,
    known_seconds
from measured
-- Only the text of MIMIC-IV's own item reveals a tube.
where feature = 'gcs_verbal' and is_mimic_item
