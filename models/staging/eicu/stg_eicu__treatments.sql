{{ config(materialized='ephemeral') }}

select * from {{ ref('stg_eicu__notes') }}
where code not in ('ventilated', 'noninvasive_ventilation')
{% for part in ['airway', 'infusions', 'antibiotics', 'flows', 'interfaces'] %}
    union all by name
    select * from {{ ref('stg_eicu__' ~ part) }}
{% endfor %}
union all by name
select
    patientunitstayid as stay_id,
    'feature' as source,
    'hours_before_unit' as code,
    greatest(-hospitaladmitoffset, 0) / 60 as value,
    -1 as measured_seconds
from {{ ref('raw_eicu__patient') }}
where hospitaladmitoffset is not null
