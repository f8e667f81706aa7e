format: 1
param_sets:
  ntruhrss701:
    first_record: "501e000c3eb374ffbfb81b0f16673a6282116465936608d7d164b05635e769e8"
    all_records: "684d7e77641399b136fbb4b9261bdca6e83887453a0565e2aef3540821138ada"
    origin: published
    source: open-quantum-safe/liboqs@8979276ad1eb tests/KATs/kem/kats.json
  ntruhps2048509:
    first_record: "fc314366fbe795e2db6d29abb9f5b2ff43f0f608d0bd66161f9450364f0d271b"
    all_records: "d204a151fd8d10e0f6fe484d55362d779fbcb468ac5ae2cd18409b1fd76b4641"
    origin: published
    source: open-quantum-safe/liboqs@8979276ad1eb tests/KATs/kem/kats.json
  ntruhps2048677:
    first_record: "33e2cad6c2a2f17991517050d7a1b745908c84b8283a4e0f07dbe6f62d166507"
    all_records: "3489450d349454bf4914f7947a33ebc6bc5e16d15d19da6820a8168e125a1084"
    origin: published
    source: open-quantum-safe/liboqs@8979276ad1eb tests/KATs/kem/kats.json
  ntruhps4096821:
    first_record: "1a8382ae0c801a43cf461c98d22743f5b2d8a1ffed1b1df0dd767de2c2874597"
    all_records: "143f43534b9705f6485b4a3f1cefda3283f12550e88e294c743b72a9f7d3fcba"
    origin: published
    source: open-quantum-safe/liboqs@8979276ad1eb tests/KATs/kem/kats.json
