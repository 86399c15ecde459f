self-hosted-runner:
  # The label that the examples give a runner with Unity.
  labels: [unity]
