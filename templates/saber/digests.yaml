# SHA-256 digests of NIST's known-answer records; docs/verification.md says what each covers.
format: 1
param_sets:
  lightsaber:
    first_record: dc2233ae221cfabbb1db5ab1a76c93967d37de9f87a8092561f95ab28eff6061
    whole_file: d15eabf67e7a00aa1429369d2dd3c54a091c3bc33c733a7c50963b4d3b68f347
    header: LightSaber
    origin: published
    source:
      - PQClean/PQClean@6cd3167b397e crypto_kem/lightsaber/META.yml (nistkat-sha256)
      - the hash of KULeuven-COSIC/SABER@f7f39e4db2f3 KAT/LightSaber/PQCkemKAT_1568.rsp
  saber:
    first_record: c9e2c16f41f162c607a1d5704107159e5e12713b9bb8c356b1d68b216e79096e
    whole_file: 4066d962d8e71dad0b389d321771dd509cd273ec266e032029995516fb351053
    header: Saber
    origin: published
    source:
      - PQClean/PQClean@6cd3167b397e crypto_kem/saber/META.yml (nistkat-sha256)
      - the hash of KULeuven-COSIC/SABER@f7f39e4db2f3 KAT/Saber/PQCkemKAT_2304.rsp
  firesaber:
    first_record: 937d9b2e139112e13d4093a6afe715deff476e4d578208b9e8e1809de43835cd
    whole_file: f1cbf649d410da9fdb32dfeb7963b2b6e91c199c3e7208ed487116aa1462978a
    header: FireSaber
    origin: published
    source:
      - PQClean/PQClean@6cd3167b397e crypto_kem/firesaber/META.yml (nistkat-sha256)
      - the hash of KULeuven-COSIC/SABER@f7f39e4db2f3 KAT/FireSaber/PQCkemKAT_3040.rsp
