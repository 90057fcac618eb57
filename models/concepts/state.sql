{{ config(materialized='cached_view') }}

{% set features, columns, clinical = latest_features(), clinical_columns(), ref('int_clinical_state') %}
{% set names = ['stay_id', 'hour'] %}
{% for name in features + columns | list %}{% do names.append(quoted_name(name)) %}{% endfor %}

with latest as (
    select {{ (names[:1] + names[2:2 + features | length]) | join(', ') }}, {{ each_between('hour', 'last_hour') }} as hour
    from {{ ref('int_latest_values') }}
)

select {{ names | join(', ') }}
from {{ clinical if columns else 'latest' }}
{{ 'full join latest using (stay_id, hour)' if columns and features }}
