{# The user's values over a preset, over the data set's defaults, over the project's.
   Python renders this folder too (warehouse/settings.py), so use only `return`, `exceptions` and `modules.re`. #}
{% macro resolve_settings(dataset, given, project_rules, declared) %}
    {% set rules = dict(project_rules) %}
    {% for name, rule in declared.get('settings', {}).items() %}
        {% do rules.update({name: dict(rules.get(name, {}), **rule)}) %}
    {% endfor %}

    {% set chosen = {} %}
    {% for name, value in given.items() %}
        {% if name not in rules %}
            {% do refuse("Unknown setting '" ~ name ~ "'. For " ~ dataset ~ ", dbt takes: " ~ rules | sort | join(', ')
                ~ ". Settings for what is learned from training rows go to `python -m export_tensors --set`.") %}
        {% endif %}
        {% do chosen.update({name: checked_setting(name, value, rules[name])}) %}
    {% endfor %}

    {% set s = {'dataset': dataset} %}
    {% for name, rule in rules.items() %}
        {% do s.update({name: rule.get('default')}) %}
    {% endfor %}
    {% if chosen.get('preset') %}
        {% set presets = declared.get('presets', {}) %}
        {% if chosen.preset not in presets %}
            {% do refuse("Setting preset: " ~ dataset ~ " has no preset '" ~ chosen.preset ~ "'. It has: "
                ~ (presets | join(', ') or 'none') ~ ".") %}
        {% endif %}
        {% do s.update(presets[chosen.preset]) %}
    {% endif %}
    {% do s.update(chosen) %}

    {% for name, rule in rules.items() if rule.get('required') and s[name] is none %}
        {% do refuse("Setting " ~ name ~ " has no default for " ~ dataset ~ ". Give it a value.") %}
    {% endfor %}
    {% do derive_windows(s, chosen) %}
    {% do derive_landmarks(s, chosen) %}
    {% do derive_shares(s, chosen) %}
    {% do check_combination(s) %}
    {{ return(s) }}
{% endmacro %}


{% macro checked_setting(name, value, rule) %}
    {% if value is none or (value is string and value.strip().lower() in ('', 'none', 'null')) %}
        {% if rule.get('default') is not none and not rule.get('nullable') %}
            {% do refuse("Setting " ~ name ~ " needs a value.") %}
        {% endif %}
        {{ return(none) }}
    {% elif not rule.get('many') %}
        {{ return(checked_value(name, value, rule)) }}
    {% endif %}
    {% set values = [] %}
    {% for item in (value.split(',') if value is string else value if value is sequence else [value]) %}
        {% do values.append(checked_value(name, item, rule)) %}
    {% else %}
        {% do refuse("Setting " ~ name ~ " is an empty list. Name at least one value, or leave it out.") %}
    {% endfor %}
    {{ return(values | unique(case_sensitive=true) | list) }}
{% endmacro %}


{# Values may arrive as text: `--set` passes text, and YAML reads 1e-2 as text. #}
{% macro checked_value(name, value, rule) %}
    {% set problem = "Setting " ~ name ~ " is '" ~ value ~ "', but must be " %}
    {% set text = value | string | trim %}
    {% if rule.type == 'map' %}
        {{ return(value if value is mapping else refuse(problem ~ "a map, such as {a: b}.")) }}
    {% elif value is mapping or (value is sequence and value is not string) %}
        {% do refuse(problem ~ "one value.") %}
    {% elif rule.type == 'boolean' %}
        {% set typed = {'true': true, 'yes': true, '1': true, 'false': false, 'no': false, '0': false}.get(text | lower) %}
        {% if typed is none %}{% do refuse(problem ~ "true or false.") %}{% endif %}
    {% elif rule.type in ('integer', 'number') %}
        {% if not modules.re.fullmatch('[-+]?([0-9]{1,15}[.]?[0-9]*|[.][0-9]+)([eE](-[0-9]+|[+]?0?[0-9]))?', text) %}
            {% do refuse(problem ~ "a number.") %}
        {% endif %}
        {% set typed = text | float | int if text | float % 1 == 0 else text | float %}
        {% if rule.type == 'integer' and typed is float %}{% do refuse(problem ~ "a whole number.") %}{% endif %}
        {% if typed < rule.get('min', typed) %}{% do refuse(problem ~ "at least " ~ rule.min ~ ".") %}{% endif %}
        {% if typed > rule.get('max', typed) %}{% do refuse(problem ~ "at most " ~ rule.max ~ ".") %}{% endif %}
    {% else %}
        {% set typed = text %}
    {% endif %}
    {% if 'choices' in rule and typed not in rule.choices %}
        {% do refuse(problem ~ rule.choices | join(' or ') | lower ~ " for this data set.") %}
    {% endif %}
    {{ return(typed) }}
{% endmacro %}


{% macro refuse(message) %}
    {% do exceptions.raise_compiler_error(message) %}
{% endmacro %}
