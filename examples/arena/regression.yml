# playcal.yml, with the samples of a build whose frames take a quarter longer.
tests:
  results: ["artifacts/*-results.xml"]
perf:
  checks:
    - name: arena-fight
      samples: ["samples/slower/*.json"]
      when: [Arena.Combat]
