models:
  - name: faults
    description: One row per thing in the files, seeds or settings that must be a mistake. Any row stops the build and the export.
    columns:
      - {name: fault, description: The cause and the remedy.}
  - {name: int_input_faults, description: Faults of the stays' ids and of the seeds.}
  - {name: int_setting_faults, description: Settings that name what does not exist.}
  - {name: int_losses, description: "Losses that must be a mistake, each with the name that `accepted_losses` takes."}
