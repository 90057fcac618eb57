{# Pieces of the target `custom`. #}

{% macro seconds_in(unit) -%}
    {{ {'seconds': 1, 'minutes': 60, 'hours': 3600, 'days': 86400, 'weeks': 604800, 'months': 2629800, 'years': 31557600}.get(unit) }}
{%- endmacro %}


{# Seconds into the stay, from a fact's offset or else its timestamp. `prefix` is '' or 'known_'.
   A column that is still called `hours` is in hours, whatever unit the duration has. #}
{% macro custom_seconds(table, prefix='') -%}
    {%- set name, renamed = prefix ~ 'hours', setting('columns') or {} -%}
    {%- set theirs = renamed.get(table ~ '.' ~ name, renamed.get(name, name)) | string | lower -%}
    {%- set unit = setting('offset_unit') or ('hours' if 'hour' in theirs else setting('time_unit')) -%}
    coalesce(
        -- The millisecond keeps 1/3 h, saved as 0.3333333, from falling into the second before.
        try_cast(floor(facts.{{ name }} * {{ seconds_in(unit) }} + 0.001) as bigint),
        case
            when facts.{{ prefix }}time is null then null
            when stays.stay_id is not null and not stays.has_start_times
                then {{ fail("'" ~ table ~ " has timestamps, so stays needs a start_time. Add it, or give your name for it in the setting columns.'") }}
            else {{ seconds_between('stays.start_time', 'facts.' ~ prefix ~ 'time') }}
        end
    )
{%- endmacro %}


{# A name from a setting, spelled as the reader spells headers. #}
{% macro plain_name(name) %}
    {{ return((name | string | lower).split() | join('_')) }}
{% endmacro %}


{% macro lists(names, plain) %}
    {% for name in names or [] if plain_name(name) == plain %}{{ return(true) }}{% endfor %}
    {{ return(false) }}
{% endmacro %}


{# The feature that a column, or a long table's cell, names. #}
{% macro custom_feature(name) -%}
    {%- if setting('feature_names') -%}
        case {{ name }}
            {% for theirs, ours in setting('feature_names').items() %}
                when {{ quoted(plain_name(theirs)) }} then {{ quoted(ours) }}
            {% endfor %}
            else {{ name }}
        end
    {%- else -%}
        {{ name }}
    {%- endif -%}
{%- endmacro %}


{# An event cell or a setting's value, so that 1, 1.0 and TRUE are one value, and so are Died and died. #}
{% macro event_key(text) -%}
    case lower({{ text }})
        when 'true' then '1'
        when 'false' then '0'
        else regexp_replace(lower({{ text }}), '^(\d+)[.,]0+$', '\1')
    end
{%- endmacro %}
