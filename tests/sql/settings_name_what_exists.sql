{% set groups = (setting('val_groups') or []) + (setting('test_groups') or []) %}
{% set message -%}
    'Setting ' || setting || ' names "' || name || '", which is not one of: ' || coalesce(choices, '') || '.'
{%- endset %}

-- These settings name rows of seeds or of the data, so they can be checked only once those are loaded.
with options as (
    select
        'outcome' as setting,
        outcome as name
    from {{ ref('input_outcomes') }}
    union
    select
        'features' as setting,
        concept as name
    from {{ ref('concepts') }}
    union
    select
        'val_groups or test_groups' as setting,
        {{ setting('split_by') if groups else 'hospital' }} as name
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
),

matched as (
    select
        given.setting,
        given.name,
        count(case when options.name = given.name then 1 end) as matches,
        {{ listed('options.name') }} as choices
    from given
    left join options on given.setting = options.setting
    group by given.setting, given.name
)

select * from matched
where
    case
        when matches = 0
            then {{ fail(message) }}
    end
