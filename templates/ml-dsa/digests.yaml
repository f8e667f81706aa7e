# SHA-256 digests of NIST's known-answer records; docs/verification.md says what each covers.
# They need `randombytes: {keygen: [32], sign: [32]}`: hedged signing, with an empty context.
# `context_signatures` is not published: it is computed with dilithium-py, as a test repeats.
format: 1
param_sets:
  ml-dsa-44:
    first_record: 9a196e7fb32fbc93757dc2d8dc1924460eab66303c0c08aeb8b798fb8d8f8cf3
    all_records: 54322d25c05b96941aec73eb3ee27a975d38a34bfb53ef4cb9fd4a8e9cab554c
    context_signatures: 704261996fa084f13f01e0a236c9c7af237e8ff895837706041e488cbbf9f480
    origin: published
    source: open-quantum-safe/liboqs@00c9aba9b28c tests/KATs/sig/kats.json
  ml-dsa-65:
    first_record: 7cb96242eac9907a55b5c84c202f0ebd552419c50b2e986dc2e28f07ecebf072
    all_records: 47e1ca6d4a45e9853e381954cf97206eca22993deade3cade45bd9d9457c93f9
    context_signatures: 809ac678ae6225e05bd5dabf616a5c73cbade9dea4a7332059b86190967a7f1d
    origin: published
    source: open-quantum-safe/liboqs@00c9aba9b28c tests/KATs/sig/kats.json
  ml-dsa-87:
    first_record: 4537905d2aabcf302fab2f242baed293459ecda7c230e6a67063b02c7e2840ed
    all_records: 12382114979d5b64436aebfe6db02d61c07859429233105e936752cb77cc585a
    context_signatures: 72d96f4f4e4d1232e778a95871c9e4f1dbee3d9dcd10eaf72fc268d9c1296829
    origin: published
    source: open-quantum-safe/liboqs@00c9aba9b28c tests/KATs/sig/kats.json
