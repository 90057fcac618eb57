{# A table of the input layer: this data set's staging model, with the columns and types that inputs.yml declares.
   A column marked optional may be left out. With the `switch` setting off there are no rows. #}
{% macro input_table(name, switch=none) %}
    {% set columns = model.columns.values() if execute else [] %}
    {% if on_spark() %}
        {% set rows = modules.survhouse.layer_rows(context, switch) if execute and (not switch or setting(switch)) %}
    {% else %}
        {% set rows = 'select * from ' ~ ref('stg_' ~ target.name ~ '__' ~ name) %}
        {% set rows = rows if not switch or setting(switch) %}
    {% endif %}
    {% set stays = ref('input_stays') if switch %}
    select
        {%- for column in columns %}
            {{ 'cast(' ~ column.name ~ ' as ' ~ column.data_type ~ ') as ' if column.data_type }}{{ column.name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from (
        {{ rows }}
        {% if not rows or not on_spark() %}
            {{ 'union all by name' if rows }}
            select
                {%- for column in columns if column.name != 'stay_id' and (not rows or column.config.meta.get('optional')) %}
                    null as {{ column.name }},
                {%- endfor %}
                {% if switch %}stay_id from {{ stays }}{% else %}null as unused{% endif %}
            where false
        {% endif %}
    )
{% endmacro %}
