rules:
  unpinned-uses:
    config:
      policies:
        # Workflows that people copy stay readable with tags. action.yml pins by commit all the same.
        "actions/*": ref-pin
        "game-ci/*": ref-pin
        "webfactory/ssh-agent": ref-pin
        "OWNER/playcal-ci": ref-pin
