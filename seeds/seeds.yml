seeds:
  - name: concepts
    description: One row per clinical quantity, with its unit and its plausible range.
    config:
      fast: false # dbt's own loader, which lets a row leave out its last columns
      column_types: {
        concept: string, kind: string, unit: string, low: double, high: double, part_of: string,
        aggregate: string, absent: string, holds_hours: integer, switch: string, uses: string, needs: string,
      }
    columns:
      - {name: concept, description: The feature's name.}
      - {name: kind, description: "`dynamic`, or `static` for one value per stay."}
      - {name: unit, description: The unit after conversion.}
      - {name: low, description: "The lowest value kept, after conversion."}
      - {name: high, description: The highest value kept.}
      - {name: part_of, description: The concept that this one and its fellow parts sum to when charted at one time.}
      - {name: aggregate, description: "How an hour's values, and a window's hours, combine: `mean` (if empty), `sum`, `highest` or `last`."}
      - {name: absent, description: "`none` if no record means 0 wherever the source would have recorded it. Otherwise it means unknown."}
      - {name: holds_hours, description: "For a treatment given as a measurement: how long a value stands, unless another follows."}
      - {name: switch, description: "The setting, `treatments` or `scores`, that makes it a feature."}
      - {name: uses, description: "Concepts that it is made from where the data set has them, separated by `|`. `history` is the earlier diagnoses."}
      - {name: needs, description: Concepts without which it cannot be made.}

  - name: code_map
    description: One row per code of a data set, naming the concept that it measures.
    config:
      column_types: {dataset: string, source: string, code: string, concept: string, feature: string}
    columns:
      - {name: dataset, description: The dbt target.}
      - {name: source, description: The raw file.}
      - {name: code, description: "An item id, lab name or column, spelled as in the file."}
      - {name: concept, description: "A row of `concepts`, or a name that only staging uses."}
      - {name: feature, description: The feature's name where it is not the concept's.}

  - name: unit_conversions
    description: >
      A value that matches a row becomes (value + shift) / divisor. An empty cell matches anything, and a row with the value's
      unit goes before one with none. A stated unit that is neither the concept's nor in a row is refused.
    config:
      column_types: {concept: string, unit: string, low: double, high: double, shift: double, divisor: double}
    columns:
      - {name: concept, description: A row of `concepts`.}
      - {name: unit, description: "The source's unit, in any usual spelling."}
      - {name: low, description: The lowest raw value taken to be in the other unit.}
      - {name: high, description: The highest.}
      - {name: shift, description: Added first.}
      - {name: divisor, description: Then divided by.}

  - name: outcomes
    description: One row per event that ends follow-up for an outcome. A stay's earliest one gives its label.
    config:
      column_types:
        {datasets: string, outcome: string, event: string, code: integer, cause: string, is_event_free_after: boolean}
    columns:
      - {name: datasets, description: "The data sets that have this outcome, separated by `|`."}
      - {name: outcome, description: A value of the `outcome` setting.}
      - {name: event, description: An event of `input_events`.}
      - {name: code, description: 0 censors; 1..K are causes.}
      - {name: cause, description: The cause's name.}
      - {name: is_event_free_after, description: "No cause can follow, so the stay is censored at the horizon."}

  - name: outcome_predicates
    description: One row per outcome that happens when a predicate on `state` first holds. The stay's exit competes with it.
    config:
      fast: false
      column_types: {outcome: string, predicate: string, cause: string, among: string, may_recur: boolean}
    columns:
      - {name: outcome, description: A value of the `outcome` setting.}
      - {name: predicate, description: "SQL, such as `lactate > 4`. The outcome `criterion` takes it from the setting of that name."}
      - {name: cause, description: "The name of cause 1; if empty, the predicate."}
      - {name: among, description: "A predicate on `state` that must hold at the landmark, or the stay is `not_eligible`."}
      - {name: may_recur, description: True if a stay that had it before the landmark is at risk again.}

  - name: outcome_clocks
    description: One row per outcome whose clock starts at an event, and whose windows are the hours before that.
    config:
      column_types: {outcome: string, starts_at: string, horizon_hours: integer}
    columns:
      - {name: outcome, description: An outcome of `outcomes`.}
      - {name: starts_at, description: An event of `input_events`. A stay without it is excluded.}
      - {name: horizon_hours, description: The default of `max_horizon_hours`.}

  - name: name_patterns
    description: One row per way in which free text, such as a drug's name, says a concept.
    config:
      column_types: {dataset: string, source: string, pattern: string, unless: string, concept: string, value: double}
    columns:
      - {name: dataset, description: The dbt target. Empty for all.}
      - {name: source, description: The kind of text.}
      - {name: pattern, description: "A regular expression, found anywhere in the text in lower case."}
      - {name: unless, description: One that rules the text out.}
      - {name: concept, description: "A row of `concepts`, or a condition of `condition_codes`."}
      - {name: value, description: "What the text says of it, such as 0 for a device that is no ventilator. Empty if the row has its own number."}

  - name: condition_codes
    description: One row per chronic condition, with the diagnoses that show it.
    config:
      column_types: {condition: string, pattern: string}
    columns:
      - {name: condition, description: An input of `score_bands`.}
      - {name: pattern, description: "A regular expression for the start of a code such as `10:I509`, without dots."}
