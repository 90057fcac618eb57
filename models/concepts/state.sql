{{ config(materialized='cached_view') }}

{% set features, columns, clinical = latest_features(), clinical_columns(), ref('int_clinical_state') %}

with latest as (
    select
        {% for feature in features %}
            {{ quoted_name(feature) }},
        {% endfor %}
        stay_id,
        {{ each_between('hour', 'last_hour') }} as hour
    from {{ ref('int_latest_values') }}
)

select
    stay_id,
    hour
    {%- for name in features + columns | list %}, {{ quoted_name(name) }}{% endfor %}
{% if columns and features %}
    from {{ clinical }} as clinical
    full join latest using (stay_id, hour)
{% else %}
    from {{ clinical if columns else 'latest' }}
{% endif %}
