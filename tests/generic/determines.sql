{# All rows that share `key` have one value of `column`. #}
{% test determines(model, key, column) %}
    {{ config(tags=['invariant']) }}

    select {{ key }} from {{ model }}
    group by {{ key }}
    having count(distinct {{ column }}) != 1
{% endtest %}
