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
    description: One row per chronic condition and ICD version, with the codes that show it. Charlson's are Quan's of 2005.
    config:
      column_types: {condition: string, icd_version: integer, pattern: string}
    columns:
      - {name: condition, description: An input of `score_parts`.}
      - {name: icd_version, description: 9 or 10.}
      - {name: pattern, description: "A regular expression for the start of a code, without its dot."}

  - name: score_parts
    description: One row per part of a score and input of that part. A part has its inputs' highest points, and a score their sum.
    config:
      column_types: {score: string, part: string, input: string, reads: string, hours: integer}
    columns:
      - {name: score, description: A row of `concepts`.}
      - {name: part, description: It is a column of `state` if it is a concept too.}
      - {name: input, description: "A measured concept, a treatment, a condition, or a name that `int_score_inputs` makes."}
      - {name: reads, description: "The `worst` or the `latest` value of the last `hours`; the worst of the `first` hours; or the worst `ever`. A score of the last two kinds starts at `hours`."}
      - {name: hours, description: See `reads`.}

  - name: score_bands
    description: One row per range of an input that gives a part points. A value in no band says nothing of the part.
    config:
      column_types: {part: string, input: string, low: double, high: double, closed: string, points: integer}
    columns:
      - {name: part, description: Of `score_parts`.}
      - {name: input, description: Of `score_parts`.}
      - {name: low, description: Empty for no limit.}
      - {name: high, description: Empty for no limit.}
      - {name: closed, description: "The end that belongs to the band, `low` or `high`."}
      - {name: points, description: From 0 to 63.}

  - name: score_risks
    description: One row per score with a published risk of death in hospital. Its logit is intercept + slope * S + log_slope * ln(S + 1).
    config:
      column_types: {score: string, intercept: double, slope: double, log_slope: double}
    columns:
      - {name: score, description: Of `score_parts`.}
      - {name: intercept, description: See above.}
      - {name: slope, description: See above.}
      - {name: log_slope, description: See above.}

  - name: pressor_equivalents
    description: One row per vasopressor. `norepinephrine_equivalent` is the weighted sum of their rates (Goradia 2021).
    config:
      column_types: {concept: string, weight: double}
    columns:
      - {name: concept, description: A rate.}
      - {name: weight, description: The mcg/kg/min of norepinephrine that one of its units equals.}
