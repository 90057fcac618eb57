{# A table of the input layer: this data set's staging model, with the columns and types that inputs.yml declares.
   A column marked optional may be left out. With the `switch` setting off there are no rows. #}
{% macro input_table(name, switch=none) %}
    {% set is_on = not execute or switch is none or setting(switch) %}
    {% set columns = model.columns.values() if execute else [] %}
    select
        {%- for column in columns %}
            {{ 'cast(' ~ column.name ~ ' as ' ~ column.data_type ~ ') as ' if column.data_type }}{{ column.name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from (
        {% if on_spark() and is_on and execute %}
            {{ layer_rows('input_' ~ name, columns, switch) }}
        {% else %}
            {% if is_on and not on_spark() %}select * from {{ ref('stg_' ~ target.name ~ '__' ~ name) }} union all by name{% endif %}
            select
                {%- for column in columns if column.name != 'stay_id' and (not is_on or column.config.meta.get('optional')) %}
                    null as {{ column.name }},
                {%- endfor %}
                {% if switch %}stay_id from {{ ref('input_stays') }}{% else %}null as unused{% endif %}
            where false
        {% endif %}
    )
{% endmacro %}
