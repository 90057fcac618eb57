{{ config(materialized='cached_view') }}

{% if on_spark() %}
    select inline(from_json(
        {{ quoted(modules.survhouse.layer_files(context) if execute) }},
        'array<struct<source: string, path: string, bytes: bigint, modified_ns: bigint, sha256: string>>'
    ))
{% else %}
    -- Each raw table's comment records the file that it was parsed from.
    select
        unnest(from_json(
            comment ->> 'file',
            '{"source": "varchar", "path": "varchar", "bytes": "bigint", "modified_ns": "bigint", "sha256": "varchar"}'
        ))
    from duckdb_views()
    where schema_name = {{ quoted(this.schema) }} and contains(comment, '"file": {"source"')
{% endif %}
