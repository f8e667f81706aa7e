format: 1
presets:
  paper:
    description: The rotation multiplier of Farahmand et al., with a lane for each coefficient.
    switches: {product: rotation}
    operations:
      mul_ternary:
        switches: {product_terms: select}
