# SHA-256 digests of NIST's known-answer records; docs/verification.md says what each covers.
# They need `randombytes: {keygen: [64], enc: [32]}`: d and z come from one call.
format: 1
param_sets:
  ml-kem-512:
    first_record: c70041a761e01cd6426fa60e9fd6a4412c2be817386c8d0f3334898082512782
    all_records: 74b470e797cbdbd589a31d387d36c72aad5033446ab5159bf4014c24652b1173
    origin: published
    source: open-quantum-safe/liboqs@03115bef08ef tests/KATs/kem/kats.json
  ml-kem-768:
    first_record: 5352539586b6c3df58be6158a6250aeff402bd73060b0a3de68850ac074c17c3
    all_records: e5d6911117c708d8342702db222f66bef5ac5b0314fb8bc36eb22a536c9b34fb
    origin: published
    source: open-quantum-safe/liboqs@03115bef08ef tests/KATs/kem/kats.json
  ml-kem-1024:
    first_record: f580d851e5fb27e6876e5e203fa18be4cdbfd49e05d48fec3d3992c8f43a13e6
    all_records: 81d1ae0468f62154885b6f2a293c0eb48f9339645357a88bbbc186c57ab0ace0
    origin: published
    source: open-quantum-safe/liboqs@03115bef08ef tests/KATs/kem/kats.json
