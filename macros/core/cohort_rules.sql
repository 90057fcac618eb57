{# Why a stay does not enter at a landmark, in the order tried. A rule that the settings turn off is absent. #}
{% macro exclusion_rules() %}
    {% set at_risk = setting('require_at_risk') %}
    {% set rules = [
        ('not_first_stay', 'stay_number > 1', setting('first_stay_only')),
        ('missing_start_or_end', 'end_seconds is null', true),
        ('missing_age', 'age is null and is_age_optional is not true', true),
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


{# The static features, and the min_, max_ and mean_ of hourly features, that a predicate names. #}
{% macro filter_columns(predicate, statics, hourly, concepts) %}
    {% set wanted = {'statics': [], 'summaries': []} %}
    {% if predicate and is_building() %}
        {% set words = modules.re.findall('"[^"]+"|\\w+', without_text(predicate) | lower) | map('trim', '"') | list %}
        {% set query %}
            select feature, case when count(value) * 2 < count(*) then 'category' else 'value' end from {{ statics }} group by feature
            union select feature, 'hourly' from {{ hourly }}
            union select concept, case when kind = 'static' then 'value' else 'hourly' end from {{ concepts }}
            order by 1, 2
        {% endset %}
        {% for feature, column in run_query(query).rows %}
            {% if column == 'hourly' %}
                {% for summary in ['min', 'max', 'mean'] if summary ~ '_' ~ feature | lower in words %}
                    {% do wanted.summaries.append((feature, summary)) %}
                {% endfor %}
            {% elif feature | lower in words and feature | lower not in ['age', 'sex', 'race', 'hospital', 'year_group', 'unit'] %}
                {% do wanted.statics.append((feature, column)) %}
            {% endif %}
        {% endfor %}
    {% endif %}
    {{ return(wanted) }}
{% endmacro %}
