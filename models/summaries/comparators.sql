{{ config(materialized='cached_view') }}

{% set risks = seed_rows('score_risks', ['score']) %}
{% set columns, state, stays = clinical_columns(), ref('state'), ref('input_stays') %}

select stay_id, comparator, score, risk from {{ ref('input_comparators') }}
{% for row in rows_of('select * from ' ~ risks ~ ' as risks order by score', ref('score_risks')) if columns.get(row.score) %}
    union all
    select
        state.stay_id,
        {{ quoted(row.score) }} as comparator,
        {{ row.score }} as score,
        1 / (1 + exp(-({{ row.intercept }} + {{ row.slope }} * {{ row.score }} + {{ row.log_slope }} * ln({{ row.score }} + 1))))
            as risk
    from {{ state }} as state
    inner join {{ stays }} as stays on state.stay_id = stays.stay_id
    where state.hour = 24 and stays.end_seconds >= 24 * 3600 and {{ row.score }} is not null
{% endfor %}
