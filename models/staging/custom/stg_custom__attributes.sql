{{ config(materialized='ephemeral') }}

{% set names = {'age': 'age_band'} %}
{% for ours in ['sex', 'race', 'hospital', 'year_group', 'unit'] %}
    {% do names.update({their_name('stays', ours): ours}) %}
{% endfor %}

-- The reader gives each feature column as numbers, as categories or, if it has some of each, as both: then the export
-- chooses by the training rows. A stray word among numbers is NaN, and gets a row with neither, to be counted.
with numbers as (
    select
        stay_id,
        columns('^number:')
    from {{ ref('raw_custom__stays') }}
),

categories as (
    select
        stay_id,
        columns('^category:')
    from {{ ref('raw_custom__stays') }}
),

number_cells as (
    select
        stay_id,
        substr(name, length('number:') + 1) as name,
        number
    from numbers
    unpivot (number for name in (columns('^number:')))
),

category_cells as (
    select
        stay_id,
        substr(name, length('category:') + 1) as name,
        category
    from categories
    unpivot (category for name in (columns('^category:')))
),

read_as_numbers as (
    select * from number_cells
    where not isnan(number)
),

cells as (
    select
        stay_id,
        name,
        nullif(number_cells.number, 'nan') as value,
        case when not isnan(number_cells.number) then category_cells.category end as category
    from number_cells
    left join category_cells using (stay_id, name)
    union all by name
    select * from category_cells
    anti join read_as_numbers using (stay_id, name)
)

select
    stay_id,
    'feature' as source,
    {{ custom_feature('name', names) }} as code,
    value,
    category,
    0 as measured_seconds
from cells
where
    case
        -- `age` comes from the stay itself.
        when {{ custom_feature('name', names) }} != 'age' then true
        else {{ fail("'Setting feature_names cannot make a column the age. Name it in columns, as in {age: my_column}.'") }}
    end
