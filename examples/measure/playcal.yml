perf:
  checks:
    - name: crowd
      warmup_frames: 5
      markers: ["marker/*"]
      metrics:
        frame_ms: {}
      measure:
        prepare: [cc, -o, crowd, crowd.c]
        run: [./crowd, "{samples}"]
        max_pairs: 20
