{# Why a stay does not enter at a landmark, in the order tried. A rule that the settings turn off is absent. #}
{% macro exclusion_rules() %}
    {% set at_risk = setting('require_at_risk') %}
    {% set needs_age = setting('require_age') or setting('min_age') is not none or setting('max_age') is not none %}
    {% set rules = [
        ('not_listed', 'not is_listed', var('stay_list', none)),
        ('not_first_stay', 'stay_number > 1', setting('first_stay_only')),
        ('missing_start_or_end', 'end_seconds is null', true),
        ('negative_duration', 'end_seconds < 0', true),
        ('absurd_duration', 'greatest(end_seconds, outcome_seconds) > ' ~ 150 * 31557600, true),
        ('missing_age', 'age is null and is_age_optional is not true', needs_age),
        ('below_min_age', 'age < ' ~ setting('min_age'), setting('min_age') is not none),
        ('above_max_age', 'age > ' ~ setting('max_age'), setting('max_age') is not none),
        ('below_min_stay', 'end_seconds < ' ~ setting('min_stay_hours') ~ ' * 3600', setting('min_stay_hours') or not at_risk),
        ('left_before_landmark', 'end_seconds < landmark_hours * 3600', at_risk),
        ('outcome_by_landmark', 'outcome_seconds <= landmark_hours * 3600', at_risk),
        ('outcome_by_start', 'outcome_seconds <= 0', not at_risk),
        ('cohort_filter', 'not passes_filter', setting('cohort_filter')),
        ('in_no_split', 'split is null', setting('split_by') != 'person'),
        ('patient_in_another_split', 'split != patient_split', setting('split_by') != 'person'),
    ] %}
    {{ return(rules | selectattr(2) | list) }}
{% endmacro %}


{% macro arrival_columns() %}
    {{ return(['age', 'sex', 'race', 'hospital', 'year_group', 'unit']) }}
{% endmacro %}


{# Those columns of `stays`: all that is known at its start. #}
{% macro arrivals() -%}
    {%- set cap = setting('age_cap') or 'null' -%}
    case when stays.age >= {{ cap }} then {{ cap }} else stays.age end as age, stays.{{ arrival_columns()[1:] | join(', stays.') }}
{%- endmacro %}


{# A number in [0, 1) that depends on the id and the seed alone. #}
{% macro draw(id) -%}
    cast({{ hex_to_integer("substr(md5('" ~ setting('seed') ~ ":' || cast(" ~ id ~ " as string)), 1, 8)") }} as double) / 4294967296
{%- endmacro %}


{% macro drawn_split(id) -%}
    case
        when {{ draw(id) }} < {{ setting('train') }} then 'train'
        when {{ draw(id) }} < {{ setting('train') }} + {{ setting('val') }} then 'val'
        when {{ id }} is not null then 'test'
    end
{%- endmacro %}
