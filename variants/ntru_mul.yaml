format: 1
presets:
  paper:
    description: The rotation multiplier of Farahmand et al., with a lane for each coefficient.
    switches: {product: rotation}
    operations:
      mul_ternary:
        switches: {product_terms: select}
  directives:
    description: The baseline's C with pragmas alone, at the lowest LAP found for ntru-pke-743 on the builtin backend.
    switches: {pipeline: true, product_lanes: 16}
  best:
    description: The lowest LAP found for ntru-pke-743, on the builtin backend.
    switches: {product: rotation, product_terms: select}
    operations:
      mul:
        switches: {rotation_folds: 3}
      mul_ternary:
        switches: {rotation_folds: 4}
