format: 1
description: A blackbox with each kind of argument, whose results decide how long its caller runs.
operations:
  mix:
    arguments:
      r: {type: int16_t, length: 20, direction: out}
      a: {type: int16_t, length: 24, range: [-100, 100]}
      bias: {type: int8_t}
switches:
  hybrid: {description: Take offset_all from Verilog., kind: code}
blackboxes:
  offset_all:
    when: hybrid
    verilog: offset_all.v
    latency: 7
    returns: uint8_t
    arguments:
      r: {type: int16_t, length: 6, direction: out}
      a: {type: int16_t, length: 6}
      bias: {type: int16_t}
    resources: {lut: 500, ff: 12}
