# playcal.yml, with the samples of a build whose frames take a quarter longer.
tests:
  results: ["artifacts/*-results.xml"]
perf:
  checks:
    - name: arena-fight
      samples: ["samples/slower/*.json"]
      when: [Arena.Combat]
difficulty:
  human: ["playtest/panel*"]
  bot: ["playtest/bots.csv"]
  targets: { "1": [65, 90], "4": [40, 60], "9": [45, 70], "10": [15, 35] }
