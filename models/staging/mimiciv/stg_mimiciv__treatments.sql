{{ config(materialized='ephemeral') }}

{% set recorded = [
    'vasopressor', 'norepinephrine_rate', 'epinephrine_rate', 'phenylephrine_rate', 'dopamine_rate', 'dobutamine_rate',
    'vasopressin_rate', 'sedated', 'fluids', 'urine_output', 'ventilated', 'noninvasive_ventilation', 'tracheostomy',
    'renal_replacement', 'chronic_dialysis', 'antibiotic', 'culture',
] %}

-- One hospital, with one system: what it records, it records for every stay.
select * from (
    {{ interface_rows(ref('stg_mimiciv__icu_stays'), recorded) }}
)
where code in ({{ quoted_list(setting('concepts') or ['']) }})
{% for part in ['infusions', 'fluids', 'urine', 'airway', 'dialysis', 'antibiotics', 'cultures', 'admission_facts'] %}
    union all by name
    select * from {{ ref('stg_mimiciv__' ~ part) }}
{% endfor %}
