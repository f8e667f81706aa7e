format: 1
switches:
  pipeline:
    description: Pipeline the innermost loops at an initiation interval of 1.
    kind: directive
