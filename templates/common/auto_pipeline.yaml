format: 1
switches:
  auto_pipeline:
    description: Let the tool pipeline loops that have no pragma, as Vitis HLS does unless told not to.
    kind: directive
