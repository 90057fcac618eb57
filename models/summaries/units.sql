{{ config(materialized='cached_view') }}

{% for kind, table in {'dynamic': ref('int_measurement_units'), 'static': ref('int_attribute_units')}.items() %}
    select
        feature,
        '{{ kind }}' as kind,
        spelling as unit,
        concept_unit,
        case when is_refused then 'refused' when concept_to_convert is null then 'kept' else 'converted' end as treatment,
        cast(sum(n_values) as bigint) as n_values
    from {{ table }}
    where n_values > 0
    group by feature, spelling, concept_unit, is_refused, concept_to_convert
    {{ 'union all' if loop.first }}
{% endfor %}
