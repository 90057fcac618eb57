{# Pieces of the target `custom`. #}

{% macro seconds_in(unit) -%}
    {{ {'seconds': 1, 'minutes': 60, 'hours': 3600, 'days': 86400, 'weeks': 604800, 'months': 2629800, 'years': 31557600}.get(unit) }}
{%- endmacro %}


{# The user's name for one of our columns. #}
{% macro their_name(table, name) %}
    {% set renamed = setting('columns') or {} %}
    {{ return(plain_name(renamed.get(table ~ '.' ~ name, renamed.get(name, name)))) }}
{% endmacro %}


{# The unit that a name such as `los_days` or `minute` states, if it states one. #}
{% macro unit_in(name) %}
    {% set spellings = {
        'seconds': 'sec(ond)?', 'minutes': 'min(ute)?', 'hours': 'hour|hr', 'days': 'day', 'weeks': 'week',
        'months': 'month', 'years': 'year|yr',
    } %}
    {% for word in modules.re.findall('[a-z]+', name) %}
        {% for unit, spelling in spellings.items() if modules.re.fullmatch('(' ~ spelling ~ ')s?', word) %}
            {{ return(unit) }}
        {% endfor %}
    {% endfor %}
    {{ return('hours' if 'hour' in name else none) }}
{% endmacro %}


{% macro duration_unit() %}
    {{ return(setting('time_unit') or unit_in(their_name('stays', 'duration_hours')) or 'hours') }}
{% endmacro %}


{# Once the user names an offset column, `offset_unit` is for those so named: a `known_hours` beside it is in hours. #}
{% macro offset_unit(table, name) %}
    {% set theirs = their_name(table, name) %}
    {% set renamed = [] %}
    {% for key in setting('columns') or {} if key.split('.')[-1] in ['hours', 'known_hours'] %}
        {% do renamed.append(key) %}
    {% endfor %}
    {{ return('hours' if renamed and theirs == name else setting('offset_unit') or unit_in(theirs) or duration_unit()) }}
{% endmacro %}


{# A column of elapsed time, in seconds. One that the file types as durations is in seconds already. #}
{% macro elapsed_seconds(column, unit) -%}
    {{ column }} * case when {{ column }}_is_seconds then 1 else {{ seconds_in(unit) }} end
{%- endmacro %}


{# Seconds into the stay, from a fact's offset or else its timestamp. `prefix` is '' or 'known_'. #}
{% macro custom_seconds(table, prefix='') -%}
    {%- set name = prefix ~ 'hours' -%}
    coalesce(
        -- The millisecond keeps 1/3 h, saved as 0.3333333, from falling into the second before.
        try_cast(floor({{ elapsed_seconds('facts.' ~ name, offset_unit(table, name)) }} + 0.001) as bigint),
        case
            when facts.{{ prefix }}time is null then null
            when stays.stay_id is not null and not stays.has_start_times
                then {{ fail("'" ~ table ~ " has timestamps, so stays needs a start_time. Add it, or give your name for it in the setting columns.'") }}
            when facts.has_zones != stays.has_zones
                then {{ fail("'Only one of stays and " ~ table ~ " gives its times with a zone, so they cannot be compared. "
                    ~ "Write all of them like 2150-03-04T05:06:07+02:00, or none.'") }}
            {%- if prefix %}
            -- With no start to count from, the fact cannot be shown to be known by any landmark.
            when stays.start_time is null then {{ never() }}
            {%- endif %}
            else {{ seconds_between('stays.start_time', 'facts.' ~ prefix ~ 'time') }}
        end
    )
{%- endmacro %}


{# When a diagnosis or report became known. Where other rows say so, one that does not may have come at any time. #}
{% macro custom_known_seconds(table) -%}
    coalesce({{ custom_seconds(table, 'known_') }}, (
        select min({{ never() }}) from {{ ref('raw_custom__' ~ table) }} where known_hours is not null or known_time is not null
    ))
{%- endmacro %}


{% macro never() -%}
    (1::bigint << 62)
{%- endmacro %}


{# A name from a setting, spelled as the reader spells headers. #}
{% macro plain_name(name) %}
    {{ return(modules.survhouse.plain_name(name) if execute else name | string) }}
{% endmacro %}


{# The feature that a column, or a long table's cell, names. `defaults` apply where feature_names says nothing. #}
{% macro custom_feature(name, defaults={}) -%}
    {%- set renamed = (setting('feature_names') or {}).items() | list + defaults.items() | list -%}
    {%- if renamed -%}
        case {{ name }}
            {% for theirs, ours in renamed %}
                when {{ quoted(plain_name(theirs)) }} then {{ quoted(ours) }}
            {% endfor %}
            else {{ name }}
        end
    {%- else -%}
        {{ name }}
    {%- endif -%}
{%- endmacro %}


{# An event cell or a setting's value, so that 1, 1.0, TRUE and Yes are one value, and so are Died and died. #}
{% macro event_key(text) -%}
    case
        {%- set has_letters = not setting('causes') %} {# among named causes, N may be one #}
        when lower({{ text }}) in ('true', 'yes'{{ ", 'y'" if has_letters }}) then '1'
        when lower({{ text }}) in ('false', 'no'{{ ", 'n'" if has_letters }}) then '0'
        else regexp_replace(lower({{ text }}), '^(\d+)[.,]0+$', '\1')
    end
{%- endmacro %}
