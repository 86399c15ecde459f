# playcal-ci's settings. Every key is optional, and `playcal-ci doctor` checks them.
version: 1
project: .

tests:
  results: ["artifacts/**/*-results.xml"]

# Runs of the default branch keep baselines and test durations on the branch playcal-history.
history:
  store: git

# affected:
#   audit: true            # run everything, and report what selection would have missed
#   granularity: fixture   # select test classes rather than whole assemblies

# perf:
#   checks:
#     - name: level-1
#       samples: ["artifacts/perf/level-1/*.json"]   # each file is one run
