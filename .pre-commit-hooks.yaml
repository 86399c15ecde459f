# For the pre-commit framework. playcal-ci has to be on PATH.
- id: playcal-integrity
  name: Check Unity references and .meta files
  entry: examples/hooks/pre-commit
  language: script
  pass_filenames: false
  always_run: true # a commit that only deletes files can break references too
