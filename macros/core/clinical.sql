{# Which treatments and scores a study asks for, and can have. Only those are built. #}

{# Their rows of `concepts`, by name. #}
{% macro clinical_concepts() %}
    {% set seeds, rows = modules.survhouse.concept_seeds(context), {} %}
    {% for name in setting('concepts') if seeds.is_clinical(name) %}{% do rows.update({name: seeds.concepts[name]}) %}{% endfor %}
    {{ return(rows) }}
{% endmacro %}


{# Those that are recorded, and not worked out. #}
{% macro recorded_treatments() %}
    {% set names = [] %}
    {% for name, row in clinical_concepts().items() if row.holds_hours or row.aggregate == 'sum' %}{% do names.append(name) %}{% endfor %}
    {{ return(names) }}
{% endmacro %}


{# The columns of `int_treatment_hours`. #}
{% macro treatment_columns() %}
    {{ return(recorded_treatments() + ['norepinephrine_equivalent', 'off_ventilator'] | select('in', setting('concepts')) | list) }}
{% endmacro %}


{% macro all_score_parts() -%}
    {{ seed_rows('score_parts', ['part', 'input']) }}
{%- endmacro %}


{% macro all_score_bands() -%}
    {{ seed_rows('score_bands', ['part', 'input']) }}
{%- endmacro %}


{# The asked-for rows of `score_parts` that read in one of these ways, each with the `levels` of points that it can give. #}
{% macro asked_parts(reads=['worst', 'latest', 'first', 'ever']) %}
    {% set asked = quoted_list(clinical_concepts() | list) %}
    {% set query %}
        select score, part, input, reads, hours, {{ listed('cast(points as string)') }} as levels
        from {{ all_score_parts() }} as parts
        inner join {{ all_score_bands() }} as bands using (part, input)
        where (score in ({{ asked }}) or part in ({{ asked }})) and reads in ({{ quoted_list(reads) }})
        group by score, part, input, reads, hours
        order by score, part, input
    {% endset %}
    {{ return(rows_of(query, ref('score_parts')) | list if clinical_concepts() else []) }}
{% endmacro %}


{# The columns that those parts make: each asked-for score, how many of its parts are missing, and each asked-for part. #}
{% macro score_columns(parts) %}
    {% set columns = {} %}
    {% for score, rows in parts | groupby('score') %}
        {% set names = rows | map(attribute='part') | unique | list %}
        {% for part in names if part in setting('concepts') %}{% do columns.update({part: part}) %}{% endfor %}
        {% if score in setting('concepts') and names | length > 1 %}
            {% set total = 'coalesce(' ~ names | join(', 0) + coalesce(') ~ ', 0)' %}
            {% do columns.update({score: 'case when coalesce(' ~ names | join(', ') ~ ') is not null then ' ~ total ~ ' end'}) %}
            {% if rows | rejectattr('reads', 'eq', 'ever') | list %} {# a condition that is not listed is absent, not missing #}
                {% do columns.update({score ~ '_missing': 'cast(' ~ names | join(' is null as integer) + cast(') ~ ' is null as integer)'}) %}
            {% endif %}
        {% elif score in setting('concepts') %}
            {% do columns.update({score: names[0]}) %}
        {% endif %}
    {% endfor %}
    {{ return(columns) }}
{% endmacro %}


{% macro sepsis_columns() %}
    {{ return(['sepsis3', 'sepsis_by_antibiotics'] | select('in', setting('concepts')) | list) }}
{% endmacro %}


{# The treatments and scores that are columns of `state`, and whether the files hold what each is made from.
   A score that the files themselves give is a measurement like any other. #}
{% macro clinical_columns() %}
    {% set seeds, measured, treatments = modules.survhouse.concept_seeds(context), measured_features(), treatment_columns() %}
    {% set query = 'select distinct feature from ' ~ ref('int_treatment_records') ~ ' where verdict is null' %}
    {% set names, columns = treatments + score_columns(asked_parts()) | list + sepsis_columns(), {} %}
    {% if names %}
        {% set records = rows_of(query, ref('int_treatment_records')) %}
        {% set present = records | map(attribute=0) | list + measured.items() | selectattr(1) | map('first') | list %}
        {% set recorded = recorded_treatments() %}
        {% for name in names if name in recorded or not measured.get(name) %}
            {% do columns.update({name: seeds.can_make(name.removesuffix('_missing'), present)}) %}
        {% endfor %}
    {% endif %}
    {{ return(columns) }}
{% endmacro %}


{# Those of a kind, `dynamic` or `static`, that are features. #}
{% macro clinical_features(kind) %}
    {% set seeds, columns, features = modules.survhouse.concept_seeds(context), clinical_columns(), [] %}
    {% for name in seeds.features(setting('features'), ['treatments'] * setting('treatments') + ['scores'] * setting('scores')) %}
        {% if columns.get(name) and seeds.concepts[name].kind == kind %}
            {% do features.append(name) %}
        {% elif name in columns and not columns[name] and name in (setting('features') or []) %}
            {% do modules.survhouse.require_offered([name], columns, 'Setting features') %}
        {% endif %}
    {% endfor %}
    {{ return(features) }}
{% endmacro %}


{# A feature's values combined as its concept says. `ways` has the SQL of `mean`, `sum`, `highest` and `last`. #}
{% macro aggregated(feature, features, ways) -%}
    {%- set concepts = modules.survhouse.concept_seeds(context).concepts -%}
    case
        {%- for way, sql in ways.items() if way != 'mean' %}
            {%- set names = [] %}
            {%- for name in features if concepts.get(name, {}).get('aggregate') == way %}{% do names.append(name) %}{% endfor %}
            {%- if names %}
        when {{ feature }} in ({{ quoted_list(names) }}) then {{ sql }}
            {%- endif %}
        {%- endfor %}
        when true then {{ ways.mean }}
    end
{%- endmacro %}


{# A drug that runs at an unknown dose has this rate until `state`, which puts it in its lowest band. #}
{% macro unknown_dose() %}1e-9{% endmacro %}


{# Clean readings of some features, each with the `last_hour` of `state` that may use it, if it was revised. #}
{% macro score_readings(features) -%}
    (
        select
            stay_id, feature, hour, last_second, known_hour, total, lowest, highest, last_value,
            case when not is_revised_after_exit then revised_hour - 1 end as last_hour
        from {{ ref('int_readings') }}
        where verdict is null and not is_known_after_exit and hour >= -7 * 24 and feature in ({{ quoted_list(features) }})
    )
{%- endmacro %}


{% macro respiratory_support() -%}
    greatest(null, cast(null as double){% for name in ['ventilated', 'noninvasive_ventilation'] if name in setting('concepts') %}, {{ name }}{% endfor %})
{%- endmacro %}


{# One row per value and part that it gives points to, for the asked-for parts that read in one of these ways. #}
{% macro score_points(reads) -%}
    {%- set parts = asked_parts(reads) -%}
    {%- set inputs = parts | map(attribute='input') | unique | list -%}
    select
        observed.stay_id, observed.hour, observed.last_second, observed.known_hour, observed.last_hour,
        bands.slot, bands.reads, bands.hours, bands.points
    from (
        select * from {{ score_readings(inputs | reject('in', recorded_treatments()) | list) }} as readings
        union all
        select stay_id, input, hour, 0, known_hour, value, value, value, value, last_hour from {{ ref('int_score_inputs') }}
    ) as observed
    inner join (
        select
            bands.*, parts.slot, parts.reads, parts.hours,
            coalesce(low, -1e300) as above, coalesce(high, 1e300) as below
        from (
            values (-1, '', '', '', 0)
            {%- for row in parts %},
                ({{ loop.index0 }}, {{ quoted(row.part) }}, {{ quoted(row.input) }}, {{ quoted(row.reads) }}, {{ row.hours }})
            {%- endfor %}
        ) as parts (slot, part, input, reads, hours)
        inner join {{ all_score_bands() }} as bands on parts.part = bands.part and parts.input = bands.input
    ) as bands on observed.feature = bands.input
    where
        case
            when bands.reads = 'latest' then {{ in_band('observed.last_value') }}
            else {{ in_band('observed.lowest') }} or {{ in_band('observed.highest') }}
        end
{%- endmacro %}


{% macro in_band(value) -%}
    case
        when bands.closed = 'high' then {{ value }} > bands.above and {{ value }} <= bands.below
        else {{ value }} >= bands.above and {{ value }} < bands.below
    end
{%- endmacro %}
