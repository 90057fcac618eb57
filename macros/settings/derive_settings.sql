{# Rules that tie settings together. Each changes `s` in place; `chosen` holds what the user set. #}

{% macro derive_windows(s, chosen) %}
    {% set has_count, has_size = 'num_windows' in chosen, 'window_size_hours' in chosen %}
    {% if has_count and has_size %}
        {% do s.update(max_hours=chosen.get('max_hours', s.num_windows * s.window_size_hours)) %}
    {% elif has_count or (not has_size and s.max_hours % s.window_size_hours and not s.max_hours % s.num_windows) %}
        {% do s.update(window_size_hours=s.max_hours // s.num_windows) %}
    {% else %}
        {% if not has_size and s.max_hours % s.window_size_hours %}{% do s.update(window_size_hours=1) %}{% endif %}
        {% do s.update(num_windows=s.max_hours // s.window_size_hours) %}
    {% endif %}
    {% if s.num_windows * s.window_size_hours != s.max_hours %}
        {% do refuse("Settings num_windows and window_size_hours must multiply to max_hours (" ~ s.max_hours
            ~ ") in whole hours. Change one, or give two and leave out the third.") %}
    {% elif s.max_hours > 8760 %}
        {% do refuse("Settings num_windows and window_size_hours span more than 8760 hours. Lower one.") %}
    {% endif %}
{% endmacro %}


{% macro derive_landmarks(s, chosen) %}
    {% do s.update(landmark_hours=(s.landmark_hours or [s.max_hours]) | sort) %}
    {% set first, last = s.landmark_hours[0], s.landmark_hours[-1] %}
    {% if last >= s.max_horizon_hours %}
        {% do refuse("Setting landmark_hours (" ~ last ~ ") must come before max_horizon_hours (" ~ s.max_horizon_hours
            ~ "), which counts from the start of the stay. Raise the horizon or lower the landmark.") %}
    {% elif s.landmark_hours | length > 1000 %}
        {% do refuse("Setting landmark_hours has more than 1000 landmarks. Use fewer.") %}
    {% endif %}

    {% if s.require_at_risk and s.min_stay_hours > first %}
        {% if 'min_stay_hours' in chosen %}
            {% do refuse("Setting min_stay_hours (" ~ s.min_stay_hours ~ ") is past the landmark (" ~ first
                ~ "), so it selects on the future. Lower it, or set require_at_risk to false.") %}
        {% endif %}
        {% do s.update(min_stay_hours=first) %}
    {% endif %}

    {% if last == 0 %}{% do s.update(timeseries=false) %}{% endif %}
    {% if not s.timeseries %}{% do s.update(num_windows=1, window_size_hours=s.max_hours) %}{% endif %}
{% endmacro %}


{# The shares that the user left out divide what remains, in their default proportion. #}
{% macro derive_shares(s, chosen) %}
    {% set left_out = ['train', 'val', 'test'] | reject('in', chosen) | list %}
    {% set remains = 1 - chosen.get('train', 0) - chosen.get('val', 0) - chosen.get('test', 0) %}
    {% set defaults = s.items() | selectattr(0, 'in', left_out) | sum(attribute=1) %}
    {% for name in left_out %}
        {% do s.update({name: (s[name] * [remains, 0] | max / defaults) | round(12)}) %}
    {% endfor %}
    {% if (s.train + s.val + s.test - 1) | abs > 0.000000001 or s.train == 0 %}
        {% do refuse("Settings train, val and test are " ~ [s.train, s.val, s.test] | join(', ')
            ~ ", but must sum to 1, with train above 0.") %}
    {% endif %}
{% endmacro %}


{% macro check_combination(s) %}
    {% if not (s.timeseries or s.static or s.icd or s.radiology) %}
        {% do refuse("Settings timeseries, static, icd and radiology leave no input. Turn one on.") %}
    {% elif none not in (s.min_age, s.max_age) and s.min_age > s.max_age %}
        {% do refuse("Setting min_age (" ~ s.min_age ~ ") is above max_age (" ~ s.max_age ~ "). Change one.") %}
    {% elif (s.val_groups or s.test_groups) and s.split_by not in ('hospital', 'year_group') %}
        {% do refuse("Settings val_groups and test_groups need split_by to be hospital or year_group.") %}
    {% elif s.val_groups and not s.test_groups %}
        {% do refuse("Setting val_groups needs test_groups too.") %}
    {% elif (s.val_groups or []) | select('in', s.test_groups) | list %}
        {% do refuse("Settings val_groups and test_groups share a group. Give it to one of them.") %}
    {% elif modules.re.search('(?i);|--|/[*]|[$]|\\\\|\\b(select|table|(un)?pivot\\w*|summarize)\\b|(?<!distinct )\\bfrom\\b', without_text(s.cohort_filter or '')) %}
        {% do refuse("Setting cohort_filter must be one predicate, with no comment or subquery: other tables hold"
            ~ " the future. It can use cohort's columns, static features, and min_, max_ or mean_ of a feature.") %}
    {% endif %}
{% endmacro %}


{# SQL with its text literals emptied. #}
{% macro without_text(sql) %}
    {{ return(modules.re.sub("(\"[^\"]*\")|'[^'\\\\]*'", '\\1', sql)) }}
{% endmacro %}
