# SHA-256 digests of NIST's known-answer records; docs/verification.md says what each covers.
format: 1
param_sets:
  dilithium2:
    first_record: faa8998108fa541309c9df5044018c5d26cc23654594bef639dd64b838646cbd
    whole_file: 38ed991c5ca11e39ab23945ca37af89e059d16c5474bf8ba96b15cb4e948af2a
    header: Dilithium2
    origin: published
    source:
      - PQClean/PQClean@6cd3167b397e crypto_sign/dilithium2/META.yml (nistkat-sha256)
      - cloudflare/circl@33d33c75d9a0 sign/dilithium/kat_test.go
  dilithium3:
    first_record: 8439f580566c46b99449b2cbbd597ce59bcd5d184b90c1108b79a08f6bdbbcb1
    whole_file: 8196b32212753f525346201ffec1c7a0a852596fa0b57bd4e2746231dab44d55
    header: Dilithium3
    origin: published
    source:
      - PQClean/PQClean@6cd3167b397e crypto_sign/dilithium3/META.yml (nistkat-sha256)
      - cloudflare/circl@33d33c75d9a0 sign/dilithium/kat_test.go
  dilithium5:
    first_record: 984ea5f06b13778292f60ecc07301af76e375f1bb9f4a39d676513439e1e83a2
    whole_file: 7ded97a6e6c809b43b54c248171d7504fa6a0cab651bf288bb00034782667481
    header: Dilithium5
    origin: published
    source:
      - PQClean/PQClean@6cd3167b397e crypto_sign/dilithium5/META.yml (nistkat-sha256)
      - cloudflare/circl@33d33c75d9a0 sign/dilithium/kat_test.go
