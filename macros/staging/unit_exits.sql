{# The events of `icu_readmission`, from one row per stay with left_unit_alive, unit_end_seconds and next_start_seconds:
   the start of the next ICU stay of that hospital stay. One that starts within 3 hours is a transfer, and no exit. #}
{% macro unit_exit_events(endings) %}
    select * from (
        select
            stay_id,
            unnest(['live_unit_exit', 'icu_readmission']) as event,
            unnest([unit_end_seconds, next_start_seconds]) as event_seconds
        from {{ endings }}
        where left_unit_alive and coalesce(next_start_seconds >= unit_end_seconds + 3 * 3600, true)
    )
    where event_seconds is not null
{% endmacro %}
