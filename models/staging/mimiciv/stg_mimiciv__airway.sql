{{ config(materialized='ephemeral') }}

-- Ventilation and tracheostomy. The procedure `Invasive Ventilation` is left out: it is stored when it is over.
with charted as (
    {{ item_rows('chartevents', ['airway_device', 'ventilator_mode']) }}
),

meanings as (
    {% for kind in ['airway_device', 'ventilator_mode'] %}
        {{ 'union all' if not loop.first }}
        select
            '{{ kind }}' as concept,
            text,
            bool_or(concept = 'ventilated' and value = 1) as is_invasive,
            bool_or(concept = 'noninvasive_ventilation') as is_mask,
            bool_or(concept in ('ventilated', 'noninvasive_ventilation')) as is_telling,
            bool_or(concept = 'mode_for_tube_or_mask') as is_either,
            bool_or(concept = 'tracheostomy') as is_tracheostomy
        from {{ named_concepts(ref('raw_mimiciv__chartevents'), 'text', kind) }}
        group by text
    {% endfor %}
),

records as (
    select
        charted.stay_id,
        charted.concept,
        charted.measured_seconds,
        charted.known_seconds,
        meanings.* exclude (concept, text)
    from charted
    left join meanings on charted.concept = meanings.concept and charted.text = meanings.text
    where charted.text is not null
    union all by name
    select
        stay_id,
        concept,
        measured_seconds,
        known_seconds,
        concept = 'intubation' as is_invasive,
        false as is_mask,
        concept != 'tracheostomy' as is_telling,
        false as is_either,
        concept = 'tracheostomy' as is_tracheostomy
    from ({{ item_rows('procedureevents', ['intubation', 'extubation', 'tracheostomy'], 'starttime') }})
),

-- Pressure support is given through a tube or a mask. It is a mask if the last device known is no tube.
judged as (
    select
        *,
        max(case when concept != 'ventilator_mode' then measured_seconds end) over so_far as device_seconds,
        max(case when concept != 'ventilator_mode' and (is_invasive or is_tracheostomy) then measured_seconds end) over so_far
            as tube_seconds,
        is_mask or (is_either and device_seconds is distinct from tube_seconds) as is_by_mask
    from records
    window so_far as (partition by stay_id order by known_seconds)
)

select
    stay_id,
    'feature' as source,
    unnest(['ventilated', 'noninvasive_ventilation']) as code,
    cast(unnest([is_invasive and not is_by_mask, is_by_mask]) as integer) as value,
    'airway' as series,
    measured_seconds,
    known_seconds,
    measured_seconds + 14 * 3600 as ended_seconds
from judged
where is_telling
union all by name
select
    stay_id,
    'feature' as source,
    'tracheostomy' as code,
    1 as value,
    measured_seconds,
    known_seconds
from records
where is_tracheostomy
