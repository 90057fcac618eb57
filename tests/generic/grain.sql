{# No two rows have one key, and no part of it is null unless it is named in `may_be_null`. #}
{% test grain(model, key, may_be_null=[]) %}
    {{ config(tags=['invariant']) }}

    select {{ key | join(', ') }}
    from {{ model }}
    group by {{ key | join(', ') }}
    having count(*) > 1{% for column in key if column not in may_be_null %} or {{ column }} is null{% endfor %}
{% endtest %}
