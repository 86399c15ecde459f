# Paths here are relative to this file.
tests:
  results: ["artifacts/*-results.xml"]
perf:
  checks:
    - name: arena-fight
      samples: ["samples/unchanged/*.json"]
      when: [Arena.Combat]
