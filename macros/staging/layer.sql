{# The target `spark` has no staging. It reads the ready input layer that SURVHOUSE_INPUTS names:
   a folder of input_*.parquet, or a schema of input_* tables. #}

{% macro layer_place() %}
    {% set place = env_var('SURVHOUSE_INPUTS', '') %}
    {% if '/' in place %}
        {{ return({'name': place, 'glob': modules.re.sub('([][{}*?\\\\])', '\\\\\\1', place.rstrip('/'))}) }}
    {% elif not modules.re.fullmatch('\\w+([.]\\w+)*', place) %}
        {% do refuse("Name the input layer with --inputs or SURVHOUSE_INPUTS: a folder's full path, or a catalog's schema.") %}
    {% elif place.split('.')[-1] | lower == target.schema | lower %}
        {% do refuse("The build would replace the input layer's tables in " ~ place ~ ". Give the profile another schema.") %}
    {% endif %}
    {{ return({'name': place}) }}
{% endmacro %}


{% macro layer_table(name) %}
    {% set place = layer_place() %}
    {{ return('parquet.' ~ quoted_name(place.glob ~ '/' ~ name ~ '.parquet') if place.glob else place.name ~ '.' ~ name) }}
{% endmacro %}


{% macro layer_table_names() %}
    {% set place = layer_place() %}
    {% if not place.glob %}
        {{ return(run_query('show tables in ' ~ place.name).columns['tableName'].values() | list) }}
    {% endif %}
    {# SQL's one way to list a folder. No file is read. #}
    {% do run_query("create or replace temporary view layer_files using binaryFile options (recursiveFileLookup 'true', path "
        ~ quoted(place.glob) ~ ")") %}
    {% set names = "select distinct regexp_extract(path, '.*/(input_[a-z]+)[.]parquet', 1) from layer_files" %}
    {{ return(run_query(names).columns[0].values() | list) }}
{% endmacro %}


{# The layer's tables, and what `survhouse inputs` recorded in it. A layer without that record is `custom`. #}
{% macro layer() %}
    {% if 'layer' not in graph %}
        {% set tables = layer_table_names() %}
        {% set origin = {'dataset': 'custom', 'declared': (graph.sources.values() | first).source_meta, 'allowed': {}, 'raw_files': []} %}
        {% if 'input_stays' not in tables %}
            {% do refuse(layer_place().name ~ " has no input_stays, so it is not an input layer. Write one with `survhouse inputs`.") %}
        {% elif 'input_origin' in tables %}
            {% set origin = fromjson(run_query('select origin from ' ~ layer_table('input_origin')).rows[0][0]) %}
        {% endif %}
        {% if origin.get('format_version', 1) > 1 %}
            {% do refuse("A later release wrote the input layer in " ~ layer_place().name ~ ". Upgrade survhouse.") %}
        {% elif env_var('SURVHOUSE_DATASET', origin.dataset) != origin.dataset %}
            {% do refuse("The input layer in " ~ layer_place().name ~ " belongs to the data set " ~ origin.dataset ~ ". Run that one.") %}
        {% endif %}
        {% do graph.update(layer=dict(origin, tables=tables)) %}
    {% endif %}
    {{ return(graph.layer) }}
{% endmacro %}


{# The settings, with the defaults of the layer's data set. Those that shaped the layer cannot change. #}
{% macro layer_settings(given) %}
    {% set s = resolve_settings(layer().dataset, given, var('survhouse_settings'), layer().declared) %}
    {% for name, allowed in layer().allowed.items() if s[name] not in allowed %}
        {% do refuse("Setting " ~ name ~ " is " ~ tojson(s[name]) ~ ", but this input layer was not staged for that. "
            ~ "Build its warehouse with the setting, and write the layer again.") %}
    {% endfor %}
    {{ return(s) }}
{% endmacro %}


{# A table's rows, with the declared columns. Spark would cast a timestamp or a word to a number in silence. #}
{% macro layer_rows(name, columns, switch) %}
    {% if name not in layer().tables %}
        {% do refuse(layer_place().name ~ " has no " ~ name ~ ". Add it" ~ (", or set " ~ switch ~ " to false." if switch else ".")) %}
    {% endif %}
    {% set types = layer_types(name) %}
    {% if 'stay_id' in types and (types.stay_id == 'string') != (layer_types('input_stays').get('stay_id') == 'string') %}
        {% do refuse("stay_id is text in only one of " ~ name ~ " and input_stays, so 007 would match 7. Give both one type.") %}
    {% endif %}
    {% set whole = '(tiny|small|big)?int|decimal[(][0-9]+,0[)]' %}
    {% set fitting = {'integer': whole, 'bigint': whole, 'double': whole ~ '|double|float|decimal.*', 'boolean': 'boolean'} %}
    select
        {%- for column in columns %}
            {%- set type = types.get(column.name) %}
            {%- if not type and not column.config.meta.get('optional') %}
                {% do refuse(name ~ " has no column " ~ column.name ~ ". Add it: " ~ column.description) %}
            {%- elif type and not modules.re.fullmatch('void|' ~ fitting.get(column.data_type, '.*'), type) %}
                {% do refuse(name ~ "." ~ column.name ~ " is " ~ type ~ ", but must be " ~ column.data_type ~ ". Times are whole seconds from the start of the stay.") %}
            {%- endif %}
            {{ 'null as ' if not type }}{{ column.name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ layer_table(name) }}
{% endmacro %}


{% macro layer_types(name) %}
    {% set types = {} %}
    {% for row in run_query('describe query select * from ' ~ layer_table(name)).rows %}
        {% do types.update({row[0] | lower: 'string' if 'char' in row[1] else row[1]}) %}
    {% endfor %}
    {{ return(types) }}
{% endmacro %}


{% macro layer_raw_files() %}
    select inline(from_json(
        {{ quoted(tojson(layer().raw_files)) }},
        'array<struct<source: string, path: string, bytes: bigint, modified_ns: bigint, sha256: string>>'
    ))
{% endmacro %}
