{{ config(materialized='cached_table') }}

{% set switches = {'measurements': 'timeseries', 'diagnoses': 'icd', 'reports': 'radiology'} %}

-- One row per table read beside `stays`, with the rows that belong to no stay or have no time.
-- Counting is also where a table is refused for matching no stay at all, or for having too many features.
select
    '' as file,
    0 as n_rows,
    0 as unknown_stay,
    0 as no_time
where false
{% for table, switch in switches.items() if not execute or setting(switch) %}
    union all
    select
        '{{ table }}' as file,
        case
            when not (select bool_and(has_stay_ids) from {{ ref('stg_custom__starts') }})
                then {{ fail("'stays has no column stay_id, which " ~ table ~ " needs. "
                    ~ "Give your name for it in the setting columns, as in {stays.stay_id: my_column}.'") }}
            when count(*) > 0 and count(stays.stay_id) = 0
                then {{ fail("'No stay_id of " ~ table ~ " is in stays. "
                    ~ "Check that both name the same ids, and that neither has lost its leading zeros.'") }}
            {% if table == 'measurements' %}
                when count(distinct facts.feature) > 10000
                    then {{ fail("'measurements names over 10,000 features, which is the limit. "
                        ~ "Keep those that you need, or check that its column feature holds names.'") }}
            {% endif %}
            else count(*)
        end as n_rows,
        count(*) - count(stays.stay_id) as unknown_stay,
        count(stays.stay_id) filter (facts.hours is null and (facts.time is null or stays.start_time is null)) as no_time
    from {{ ref('raw_custom__' ~ table) }} as facts
    left join {{ ref('stg_custom__starts') }} as stays on facts.stay_id = stays.stay_id
{% endfor %}
