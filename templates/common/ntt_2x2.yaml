format: 1
switches:
  ntt_2x2:
    description: >-
      The transforms on the 2x2 butterfly unit of Nguyen, Dang and Gaj: four coefficients per cycle, two layers per
      pass, and the same four multipliers for both directions and for scaling.
    kind: code
