{{ config(materialized='ephemeral') }}

-- The reader has sorted the feature columns into numbers and categories. It gives NaN for a stray word.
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

cells as (
    select
        stay_id,
        substr(name, length('number:') + 1) as name,
        nullif(number, 'nan') as value
    from numbers
    unpivot (number for name in (columns('^number:')))
    union all by name
    select
        stay_id,
        substr(name, length('category:') + 1) as name,
        category
    from categories
    unpivot (category for name in (columns('^category:')))
)

select
    stay_id,
    'feature' as source,
    {{ custom_feature('name') }} as code,
    value,
    category,
    0 as measured_seconds
from cells
where
    case
        -- `age` comes from the stay itself.
        when {{ custom_feature('name') }} != 'age' then true
        when name != 'age'
            then {{ fail("'Setting feature_names cannot make a column the age. Name it in columns, as in {age: my_column}.'") }}
    end
