{# A loss that stops the build has a name, by which the user can accept it. `name` is SQL. #}

{% macro is_accepted(name) -%}
    coalesce({{ name }} in ({{ quoted_list(setting('accepted_losses') or []) }}), false)
{%- endmacro %}


{% macro way_to_accept(name) -%}
    'If this is meant, add ' || {{ name }} || ' to the setting accepted_losses.'
{%- endmacro %}


{# The names of losses that are not a feature's: these three, and the settings. #}
{% macro loss_names() %}
    {{ return(['durations', 'measurements', 'reports'] + (modules.survhouse.names_of_settings(context) if execute else [])) }}
{% endmacro %}
