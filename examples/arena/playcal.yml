# Paths here are relative to this file.
tests:
  results: ["artifacts/*-results.xml"]
perf:
  checks:
    - name: arena-fight
      samples: ["samples/unchanged/*.json"]
      when: [Arena.Combat]
difficulty:
  human: ["playtest/panel*"]
  bot: ["playtest/bots.csv"]
  targets: { "1": [65, 90], "4": [40, 60], "9": [45, 70], "10": [15, 35] }
