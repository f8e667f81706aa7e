# SHA-256 digests of NIST's known-answer records; docs/verification.md says what each covers.
format: 1
param_sets:
  kyber512:
    first_record: bb0481d3325d828817900b709d23917cefbc10026fc857f098979451f67bb0ca
    all_records: 0435224d77cc89bf77b82aa82af254b62f25d24e18c44dcd0aa9473cde97217a
    origin: published
    source:
      - PQClean/PQClean@6cd3167b397e crypto_kem/kyber512/META.yml (nistkat-sha256)
      - open-quantum-safe/liboqs@8979276ad1eb tests/KATs/kem/kats.json
  kyber768:
    first_record: 89e82a5bf2d4ddb2c6444e10409e6d9ca65dafbca67d1a0db2c9b54920a29172
    all_records: b3a12005fe1ce49f5df510aea6a56bfa4bdc2d3d706afb0361d70dc88188a2a6
    origin: published
    source:
      - PQClean/PQClean@6cd3167b397e crypto_kem/kyber768/META.yml (nistkat-sha256)
      - open-quantum-safe/liboqs@8979276ad1eb tests/KATs/kem/kats.json
  kyber1024:
    first_record: 5afcf2a568ad32d49b55105b032af1850f03f3888ff9e2a72f4059c58e968f60
    all_records: b72b97eb9270d76f2c7a8a0b03022c81c879af9e247abff52405127d77dd3a46
    origin: published
    source:
      - PQClean/PQClean@6cd3167b397e crypto_kem/kyber1024/META.yml (nistkat-sha256)
      - open-quantum-safe/liboqs@8979276ad1eb tests/KATs/kem/kats.json
