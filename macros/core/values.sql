{# Input rows as features: named, converted to the concept's unit, and with a `rejection` if unusable. #}
{% macro as_features(values, unmapped_name) %}
    select
        converted.*,
        coalesce(
            staging_rejection,
            case
                when measured_seconds is null then 'no_time'
                when number is null then 'not_a_number'
                -- Without a concept, the range is what exact sums can hold. NaN and infinity fail it too.
                when not number between coalesce(low, -1e18) and coalesce(high, 1e18) then 'out_of_range'
            end
        ) as verdict
    from (
        select
            given.*,
            given.rejection as staging_rejection,
            greatest(given.measured_seconds, given.known_seconds) as available_seconds,
            coalesce(codes.feature, {{ unmapped_name }}) as feature,
            coalesce((given.value + conversions.shift) / conversions.divisor, given.value) as number,
            codes.low,
            codes.high,
            codes.keeps_time
        from {{ values }} as given
        left join {{ ref('int_codes') }} as codes on given.source = codes.source and given.code = codes.code
        left join {{ ref('unit_conversions') }} as conversions
            on
                codes.concept_to_convert = conversions.concept
                and (conversions.unit is null or conversions.unit = lower({{ trimmed('given.unit') }}))
                and given.value between coalesce(conversions.low, given.value) and coalesce(conversions.high, given.value)
    ) as converted
{% endmacro %}


{# A sum of doubles changes with row order and threads. A sum of decimals does not, on any engine. #}
{% macro exact_sum(value) -%}
    sum({{ as_decimal(value) }})
{%- endmacro %}


{% macro exact_mean(value) -%}
    cast({{ exact_sum(value) }} as double) / count({{ value }})
{%- endmacro %}


{% macro landmarks() -%}
    (values ({{ setting('landmark_hours') | join('), (') if execute }})) as landmarks (landmark_hours)
{%- endmacro %}


{# The `features` setting chooses among concepts, and leaves all other features. #}
{% macro is_chosen(feature) -%}
    {% if setting('features') -%}
        ({{ feature }} in ({{ quoted_list(setting('features')) }}) or {{ feature }} not in (select concept from {{ ref('concepts') }}))
    {%- else -%}
        true /* {{ ref('concepts') }} */
    {%- endif %}
{%- endmacro %}
