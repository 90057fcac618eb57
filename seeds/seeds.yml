seeds:
  - name: concepts
    description: One row per clinical quantity, with its unit and its plausible range.
    config:
      column_types: {concept: string, kind: string, unit: string, low: double, high: double, part_of: string}
    columns:
      - {name: concept, description: The feature's name.}
      - {name: kind, description: "`dynamic`, or `static` for one value per stay."}
      - {name: unit, description: The unit after conversion.}
      - {name: low, description: "The lowest value kept, after conversion."}
      - {name: high, description: The highest value kept.}
      - {name: part_of, description: The concept that this one and its fellow parts sum to when charted at one time.}

  - name: adult_ranges
    description: One row per static concept whose range is narrower for those known to be 18 or older.
    config:
      column_types: {concept: string, low: double}
    columns:
      - {name: concept, description: A row of `concepts`.}
      - {name: low, description: The lowest value kept for an adult.}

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
      column_types: {outcome: string, predicate: string, cause: string}
    columns:
      - {name: outcome, description: A value of the `outcome` setting.}
      - {name: predicate, description: "SQL, such as `lactate > 4`. The outcome `criterion` takes it from the setting of that name."}
      - {name: cause, description: "The name of cause 1; if empty, the predicate."}
