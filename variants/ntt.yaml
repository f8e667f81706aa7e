format: 1
presets:
  baseline:
    description: The plain loop nest, with no pragma.
  directives:
    description: The baseline's C with pragmas alone, the lowest LAP among them for newhope1024's forward transform.
    switches: {pipeline: true, ntt_independent: true}
  paper:
    description: The 2x2 butterfly unit of Nguyen, Dang and Gaj, with K-RED.
    switches: {ntt_2x2: true, reduction: k_red}
