models:
  - name: faults
    description: One row per thing in the files, seeds or settings that must be a mistake. Any row stops the build and the export.
    columns:
      - {name: fault, description: The cause and the remedy.}
  - {name: int_input_faults, description: Faults of the stays' ids and of the seeds.}
  - {name: int_setting_faults, description: Settings that name what does not exist.}
  - {name: int_value_losses, description: "Features that lose too many values, each with the name that `accepted_losses` takes."}
  - {name: int_duration_losses, description: "The same, for stays without a usable duration."}
  - {name: int_absences, description: "The same, for what the settings ask for and the cohort wholly lacks."}
