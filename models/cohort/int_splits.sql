{{ config(materialized='ephemeral') }}

{% set split_by, val_groups, test_groups = setting('split_by'), setting('val_groups'), setting('test_groups') %}

-- One row per stay, with the split that it asks for and the split of its patient: that of their first stay.
with wished as (
    select
        stay_id,
        patient_id,
        stay_number,
        {% if split_by == 'person' %}
            {{ drawn_split('patient_id') }}
        {% elif split_by == 'files' %}
            listed_split
        {% elif split_by == 'hospital' and not test_groups %}
            {{ drawn_split('hospital') }}
        {% else %}
            case
                when {{ split_by }} is null then null
                {% if test_groups %}
                    when {{ split_by }} in ({{ quoted_list(test_groups) }}) then 'test'
                {% else %}
                    when {{ split_by }} = (select max(every.{{ split_by }}) from {{ ref('input_stays') }} as every) then 'test'
                {% endif %}
                {% if val_groups %}
                    when {{ split_by }} in ({{ quoted_list(val_groups) }}) then 'val'
                {% else %}
                    when {{ draw('patient_id') }} >= {{ setting('train') / (setting('train') + setting('val')) }} then 'val'
                {% endif %}
                else 'train'
            end
        {% endif %} as split
    from {{ ref('input_stays') }}
)

select
    stay_id,
    split,
    first_value(split) over (partition by patient_id order by split is null, stay_number nulls last, stay_id) as patient_split
from wished
