{{ config(materialized='ephemeral') }}

{% set groups = (setting('val_groups') or []) + (setting('test_groups') or []) if execute else [] %}
{% set named = [ref('int_codes'), ref('reading_counts'), ref('int_attributes')] %}

-- These settings name rows of seeds or of the data, so they can be checked only once those are loaded.
with options as (
    select 'outcome' as setting, outcome as name from {{ ref('input_outcomes') }}
    union
    select 'outcome' as setting, outcome as name from {{ seed_rows('outcome_predicates', ['outcome']) }} as outcomes
    union
    select 'features' as setting, concept as name from {{ all_concepts() }} as concepts
    union
    select 'val_groups or test_groups' as setting, {{ setting('split_by') if groups else 'hospital' }} as name
    from {{ ref('input_stays') }}
),

given as (
    select *
    from (
        values
        ('outcome', {{ quoted(setting('outcome')) }})
        {% for feature in setting('features') or [] %}, ('features', {{ quoted(feature) }}){% endfor %}
        {% for group in groups %}, ('val_groups or test_groups', {{ quoted(group) }}){% endfor %}
    ) as given (setting, name)
)

select
    'Setting ' || given.setting || ' names "' || given.name || '", which is not one of: '
    || coalesce({{ listed('options.name') }}, '') || '.' as fault
from given
left join options on given.setting = options.setting
group by given.setting, given.name
having count(case when options.name = given.name then 1 end) = 0
{% for name in setting('accepted_losses') or [] if name not in loss_names() %}
    union all
    select {{ quoted('Setting accepted_losses names "' ~ name ~ '", which is no feature and no name of a loss.') }} as fault
    where {{ quoted(name) }} not in (
        {% for table in named %}select feature from {{ table }} {{ 'union all ' if not loop.last }}{% endfor %}
    )
{% endfor %}
