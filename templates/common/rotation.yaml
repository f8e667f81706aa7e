format: 1
switches:
  rotation_folds:
    description: Turns of the rotating register per product. It has n / folds lanes, rounded up.
    kind: code
    values: [1, 2, 3, 4, 6, 8, 16, 32]
    default: 1
