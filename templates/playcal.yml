# playcal-ci's settings. Every key is optional, and `playcal-ci doctor` checks them.
version: 1
project: .

# A change that breaks a reference, a .meta file or an assembly definition fails. Old damage does not.
integrity:
  damage: fail

affected:
  granularity: fixture # select single test classes, and not whole assemblies
  # audit: true        # for a trial: run everything, and report what selection would have missed

tests:
  results: ["artifacts/**/*-results.xml"]
  logs: ["artifacts/**/*.log"]
  # modes: [EditMode]
  # categories: ["!Performance"]

# Runs of the default branch keep baselines and test durations on the branch playcal-history.
history:
  store: git

# perf:
#   checks:
#     - name: level-1
#       samples: ["artifacts/perf/level-1/*.json"]   # each file is one run
