{# What a user's predicates name. Only those columns are made. #}

{# The chosen outcome's predicate on `state` and its cause, if it is of that kind. #}
{% macro predicate_outcome() %}
    {% set query %}
        select predicate, cause from {{ seed_rows('outcome_predicates', ['outcome']) }} as outcomes
        where outcome = {{ quoted(setting('outcome')) }}
    {% endset %}
    {% for predicate, cause in rows_of(query, ref('outcome_predicates')) %}
        {% set predicate = setting('criterion') or predicate or 'false' %}
        {% set what = 'Setting criterion' if setting('criterion') else 'The outcome ' ~ setting('outcome') %}
        {{ return({'predicate': predicate, 'cause': cause or predicate.split() | join(' '), 'what': what, 'names': modules.survhouse.names_in(predicate, what)}) }}
    {% endfor %}
    {{ return({}) }}
{% endmacro %}


{% macro filter_names() %}
    {{ return(modules.survhouse.names_in(setting('cohort_filter'), 'Setting cohort_filter') if execute and setting('cohort_filter') else []) }}
{% endmacro %}


{# Each measured feature and concept, and whether the raw files hold a usable value of it. #}
{% macro measured_features() %}
    {% set query %}
        select feature, max(has_values) from (
            select feature, 1 as has_values from {{ ref('reading_counts') }} where verdict is null
            union all
            select concept, 0 from {{ all_concepts() }} as concepts where kind = 'dynamic'
        ) as features
        where feature not in ('stay_id', 'hour', 'last_hour')
        group by feature order by feature
    {% endset %}
    {{ return(dict(rows_of(query, ref('reading_counts')) | map('list') | list)) }}
{% endmacro %}


{% macro state_features() %}
    {% set named = predicate_outcome().get('names', []) + filter_names() + (setting('features') or []) %}
    {% set features = [] %}
    {% for feature in measured_features() if feature | lower in named %}{% do features.append(feature) %}{% endfor %}
    {{ return(features) }}
{% endmacro %}


{# The static features, latest values and summaries of hourly means that `cohort_filter` names. #}
{% macro filter_columns() %}
    {% set names, wanted, offered = filter_names(), {'statics': [], 'latest': [], 'summaries': []}, {} %}
    {% set query %}
        select feature, case when count(value) * 2 < count(*) then 'category' else 'value' end, 1 from {{ ref('int_statics') }} group by feature
        union all
        select concept, 'value', 0 from {{ all_concepts() }} as concepts where kind = 'static'
        order by 3 desc, 1
    {% endset %}
    {% set measured = measured_features() %}
    {% if names %}
        {% for name in arrival_columns() + ['stay_id', 'patient_id', 'landmark_hours'] %}{% do offered.update({name: 1}) %}{% endfor %}
        {% for feature, column, has_values in rows_of(query, ref('int_statics')) if feature | lower not in offered %}
            {% do offered.update({feature | lower: has_values}) %}
            {% if feature | lower in names %}{% do wanted.statics.append((feature, column)) %}{% endif %}
        {% endfor %}
        {% for feature, has_values in measured.items() %}
            {% for summary in ['', 'min', 'max', 'mean'] %}
                {% set name = (summary ~ '_' if summary else '') ~ feature | lower %}
                {% if name in names and not offered.get(name) %}
                    {% do wanted.summaries.append((feature, summary)) if summary else wanted.latest.append(feature) %}
                {% endif %}
                {% do offered.update({name: offered.get(name) or has_values}) %}
            {% endfor %}
        {% endfor %}
        {% if measured %}{% do modules.survhouse.require_offered(names, offered, 'Setting cohort_filter') %}{% endif %}
    {% endif %}
    {{ return(wanted) }}
{% endmacro %}
