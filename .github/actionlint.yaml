self-hosted-runner:
  # The label in examples/workflows/github-self-hosted.yml.
  labels: [unity]
