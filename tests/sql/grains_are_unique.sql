{% set grains = {
    'int_codes': 'source, code',
    'causes': 'event',
    'int_decisions': 'stay_id, landmark_hours',
    'labels': 'stay_id, landmark_hours',
    'statics': 'stay_id, landmark_hours, feature',
} %}
{# These are large, and no input can break them: only a change to the SQL could. #}
{% if env_var('SURVHOUSE_UNIT_TESTS', '0') == '1' %}
    {% do grains.update({
        'hourly': 'stay_id, landmark_hours, hour, feature',
        'windows': 'stay_id, landmark_hours, window_index, feature',
        'diagnoses': 'stay_id, landmark_hours, code',
        'attrition': 'landmark_hours, step',
    }) %}
{% endif %}

-- One test for all grains, because dbt's cost is per test.
{% for name, key in grains.items() %}
    select '{{ name }}' as model
    from {{ ref(name) }}
    group by {{ key }}
    {% set message = name ~ " has several rows for one (" ~ key ~ "). Look for a repeated row in the seeds." %}
    having case when count(*) > 1 then {{ fail(quoted(message)) }} end
    {{ 'union all' if not loop.last }}
{% endfor %}
