format: 1
switches:
  reduction:
    description: >-
      How a product is reduced mod q: by Montgomery's method, by two steps of Longa and Naehrig's K-RED, or by
      Barrett's method.
    kind: code
    values: [montgomery, k_red, barrett]
    default: montgomery
