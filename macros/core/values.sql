{# Input rows as features: named, converted to the concept's unit, and with a `verdict` if unusable.
   `units` holds the rows' `units_stated_in`. A monitor states none, and brings its own `codes` and `conversions`. #}
{% macro as_features(values, unmapped_name, codes=none, conversions=none, units=none) %}
    select
        converted.*,
        coalesce(
            staging_rejection,
            case
                when measured_seconds is null then 'no_time'
                when number is null then 'not_a_number'
                when is_refused then 'unknown_unit'
                when not {{ in_range('number', 'low', 'high') }} then 'out_of_range'
            end
        ) as verdict
    from (
        select
            given.*,
            given.rejection as staging_rejection,
            greatest(given.measured_seconds, given.known_seconds) as available_seconds,
            coalesce(codes.feature, {{ 'units.feature,' if units }} {{ unmapped_name }}) as feature,
            coalesce(
                {{ converted('given.value', conversion_in('by_unit')) ~ ',' if units }}
                {{ converted('given.value', conversion_in('by_size')) }},
                given.value
            ) as number,
            {{ 'units.is_refused' if units else 'false' }} as is_refused,
            codes.low,
            codes.high,
            codes.is_part
        from {{ values }} as given
        left join {{ codes or ref('int_codes') }} as codes on given.source = codes.source and given.code = codes.code
        left join {{ conversions or ref('int_conversions') }} as by_size
            on codes.concept_to_convert = by_size.concept and by_size.unit is null
            and {{ conversion_applies('given.value', conversion_in('by_size')) }}
        {%- if units %}
        left join {{ units }} as units on given.source = units.source and given.code = units.code and given.unit = units.unit
        left join {{ ref('int_conversions') }} as by_unit
            on units.concept_to_convert = by_unit.concept and units.spelling = by_unit.unit
            and {{ conversion_applies('given.value', conversion_in('by_unit')) }}
        {%- endif %}
    ) as converted
{% endmacro %}


{# The same for attributes. An adult's weight and height have narrower ranges than a child's. #}
{% macro as_attributes(values) %}
    select
        named.stay_id, named.feature, named.number, named.category, named.measured_seconds, named.available_seconds,
        coalesce(named.verdict, case when stays.age >= 18 and named.number < adults.low then 'out_of_range' end) as verdict
    from ({{ as_features(values, 'given.code', units=ref('int_attribute_units')) }}) as named
    left join {{ ref('input_stays') }} as stays on named.stay_id = stays.stay_id
    left join {{ seed_rows('adult_ranges', ['concept']) }} as adults on named.feature = adults.concept
{% endmacro %}


{# A conversion is the SQL of each number in a row of `unit_conversions`. #}
{% macro conversion_in(table) %}
    {{ return({'low': table ~ '.low', 'high': table ~ '.high', 'shift': table ~ '.shift', 'divisor': table ~ '.divisor'}) }}
{% endmacro %}


{% macro conversion_applies(value, conversion) -%}
    {{ value }} between coalesce({{ conversion.low }}, {{ value }}) and coalesce({{ conversion.high }}, {{ value }})
{%- endmacro %}


{% macro converted(value, conversion) -%}
    ({{ value }} + {{ conversion.shift }}) / {{ conversion.divisor }}
{%- endmacro %}


{# Without a concept, the range is what exact sums can hold. NaN and infinity fail it too. #}
{% macro in_range(value, low, high) -%}
    {{ value }} between coalesce({{ low }}, -1e18) and coalesce({{ high }}, 1e18)
{%- endmacro %}


{# A sum of doubles changes with row order and threads. A sum of whole billionths does not, on any engine.
   Values too small for that are summed apart, in a finer unit. #}
{% macro exact_sum(value, may_be_tiny=true) -%}
    {%- if may_be_tiny -%}
        (
            {{ exact_sum('case when abs(' ~ value ~ ') < 1e-3 then 0 else ' ~ value ~ ' end', false) }}
            + coalesce({{ exact_sum('case when abs(' ~ value ~ ') < 1e-3 then ' ~ value ~ ' * 1e18 end', false) }} / 1e18, 0)
        )
    {%- else -%}
        cast(sum({{ as_whole('(' ~ value ~ ') * 1e9') }}) as double) / 1e9
    {%- endif -%}
{%- endmacro %}


{% macro exact_mean(value) -%}
    {{ exact_sum(value) }} / count({{ value }})
{%- endmacro %}


{% macro landmarks() -%}
    (values ({{ setting('landmark_hours') | join('), (') }})) as landmarks (landmark_hours)
{%- endmacro %}


{# The `features` setting chooses among concepts, and leaves all other features. What only a filter names is none. #}
{% macro is_chosen(feature) -%}
    {%- set concepts, measured, features = all_concepts(), measured_features(), clinical_features('dynamic') -%}
    {%- for name in filtered_clinical() | unique if name not in features and not measured.get(name) -%}
        {{ feature }} != {{ quoted(name) }} and
    {% endfor -%}
    {%- if setting('features') -%}
        (
            {{ feature }} in ({{ quoted_list(setting('features') + features + clinical_features('static')) }})
            or {{ feature }} not in (select concept from {{ concepts }})
        )
    {%- else -%}
        true
    {%- endif %}
{%- endmacro %}
