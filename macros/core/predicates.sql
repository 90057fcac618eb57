{# What a user's predicates name. Only those columns are made. #}

{# The chosen outcome's predicate on `state` and its cause, if it is of that kind. #}
{% macro predicate_outcome() %}
    {% set query %}
        select predicate, cause, among, may_recur from {{ seed_rows('outcome_predicates', ['outcome']) }} as outcomes
        where outcome = {{ quoted(setting('outcome')) }}
    {% endset %}
    {% for predicate, cause, among, may_recur in rows_of(query, ref('outcome_predicates')) %}
        {% set predicate = setting('criterion') or predicate or 'false' %}
        {% set what = 'Setting criterion' if setting('criterion') else 'The outcome ' ~ setting('outcome') %}
        {{ return({
            'predicate': predicate, 'among': among, 'may_recur': may_recur, 'what': what,
            'cause': cause or predicate.split() | join(' '),
            'names': modules.survhouse.names_in(predicate, what),
            'among_names': modules.survhouse.names_in(among or '', what),
        }) }}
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


{# The measured features whose latest values are columns of `state`. #}
{% macro latest_features() %}
    {% set outcome, clinical, features = predicate_outcome(), clinical_columns(), [] %}
    {% set named = outcome.get('names', []) + outcome.get('among_names', []) + filter_names() + (setting('features') or []) %}
    {% for feature in measured_features() if feature | lower in named and feature not in clinical %}{% do features.append(feature) %}{% endfor %}
    {{ return(features) }}
{% endmacro %}


{# The static features, latest values and summaries of hourly means that `cohort_filter` names. #}
{% macro filter_columns() %}
    {% set names, wanted, offered = filter_names(), {'statics': [], 'latest': [], 'summaries': []}, {} %}
    {% set query %}
        select feature, case when count(value) * 2 < count(*) then 'category' else 'value' end, 1 from {{ ref('int_statics') }} group by feature
        union all
        select concept, 'value', 0 from {{ all_concepts() }} as concepts where kind = 'static' and switch is null
        order by 3 desc, 1
    {% endset %}
    {% set measured = dict(measured_features(), **clinical_columns()) %}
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


{# `state`, with the `last_hour` through which each row holds. Latest values alone change seldom, so they need few rows. #}
{% macro state_spans(names) -%}
    {%- set state, changes, clinical = ref('state'), ref('int_latest_values'), clinical_columns() -%}
    {%- if 'hour' in names or names | select('in', clinical) | list -%}
        (select *, hour as last_hour from {{ state }})
    {%- else -%}
        {{ changes }}
    {%- endif -%}
{%- endmacro %}


{# Each stay's row of `state` at each landmark. If the clock starts at an exit, that is the last row before it. #}
{% macro state_at_landmarks(names) -%}
    {%- set spans, clocks = state_spans(names), ref('int_clocks') -%}
    (
        select spans.*, landmarks.landmark_hours
        from {{ spans }} as spans
        {%- if setting('starts_at') %}
        inner join {{ clocks }} as clocks on spans.stay_id = clocks.stay_id
        cross join {{ landmarks() }}
        where clocks.last_state_hour between spans.hour and spans.last_hour
        {%- else %}
        inner join {{ landmarks() }}
            on landmarks.landmark_hours {{ '= spans.hour' if spans.startswith('(') else 'between spans.hour and spans.last_hour' }}
        where spans.hour <= {{ setting('landmark_hours') | last }}
        {%- endif %}
    )
{%- endmacro %}


{# The treatments and scores whose `min_`, `max_` or `mean_` the filter names, features or not. #}
{% macro filtered_clinical() %}
    {% set names, found = filter_names(), [] %}
    {% for column in clinical_columns() %}
        {% for summary in ['min_', 'max_', 'mean_'] if summary ~ column in names %}{% do found.append(column) %}{% endfor %}
    {% endfor %}
    {{ return(found) }}
{% endmacro %}
