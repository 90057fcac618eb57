{{ config(materialized='ephemeral') }}

{{ arrival_attributes(
    ref('stg_mimiciv__icu_stays'),
    'icustays',
    {'sex': 'gender', 'unit': 'first_careunit', 'admission_type': 'admission_type', 'admission_location': 'admission_location'}
) }}
union all by name
select * from {{ ref('stg_mimiciv__chart_values') }}
where {{ is_mapped('code', 'chartevents', "kind = 'static'") }}
