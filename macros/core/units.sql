{# Units as sources state them. #}

{# One spelling for each unit, or null where the text states none. It is slow: use it on distinct texts. #}
{% macro spelling_of(unit) -%}
    {%- set respellings = {
        '[\\s\\p{Z}\\[\\]{}()^]|\\.$': '',
        '[µμ]|micro|mc([glm])': 'u$1',
        '[°º]|degrees?': 'deg',
        '(l)it(?:er|re)s?|^(g)m\\b': '$1$2',
        '/(mm3|cu?mm)$': '/ul',
        '(cells|#)/': '/',
        '^[x×*]?10(?:\\*+|e\\+?)?([369]|12)/': '10^$1/',
        '^(k|thou(s|sand)?|10\\^3|x?1000)/ul$|^/nl$': '10^9/l',
        '^(iu|units?)/': 'u/',
        '^(1|beats?|breaths?|insp)?(/|per)min(ute)?$|^bpm$': '/min',
        '^lpm$': 'l/min', '^torr$': 'mmhg', '^percent$': '%',
        '^(?:(s)ec(?:ond)?s?|(kg)s|(lb)(?:s|_av)|(in)(?:ch|ches|_i|_us))$': '$1$2$3$4',
        '^(unk|unknown|n/?a|none|null|-)$': '',
    } -%}
    {%- set text = namespace(sql='translate(lower(' ~ unit ~ "), '³⁶⁹', '369')") -%}
    {%- for pattern, spelling in respellings.items() -%}
        {%- set text.sql = replaced(text.sql, pattern, spelling) -%}
    {%- endfor -%}
    nullif({{ text.sql }}, '')
{%- endmacro %}


{# One row per code and unit that input rows state, with what becomes of those rows. #}
{% macro units_stated_in(values, unmapped_name) %}
    select
        given.source,
        given.code,
        given.unit,
        given.spelling,
        coalesce(
            codes.feature,
            {{ unmapped_name }}
            || case when given.source != 'feature' or {{ setting('units_in_names') }} then ' [' || given.spelling || ']' else '' end
        ) as feature,
        codes.unit as concept_unit,
        converted.concept as concept_to_convert,
        converted.concept is null and coalesce(given.spelling != {{ spelling_of('codes.unit') }}, false) as is_refused,
        given.n_values
    from (
        -- Spelled from an aggregate, or the filter below would be pushed down and spell the unit of every row.
        select source, code, unit, {{ spelling_of('min(unit)') }} as spelling, count(value) as n_values
        from {{ values }} as stated
        where unit is not null
        group by source, code, unit
    ) as given
    left join {{ ref('int_codes') }} as codes on given.source = codes.source and given.code = codes.code
    left join (select distinct concept, unit from {{ ref('int_conversions') }}) as converted
        on codes.concept = converted.concept and given.spelling = converted.unit
    where given.spelling is not null
{% endmacro %}


{# The name of a measured code that has no concept. #}
{% macro unmapped_measurement() -%}
    case when given.source = 'feature' then given.code else given.source || '.' || given.code end
{%- endmacro %}
