# SHA-256 digests of the first records from NIST's seeds; docs/verification.md says what each covers.
# They are unpublished: `python -m tests.templates.slh_dsa_answers` computes them with an outside library.
format: 1
param_sets:
  tiny-16:
    records: 8
    first_record: 06c2d0e27f48bc09b79ce2b8d566ef5092b8f7a53d1df75b66935afa246385d3
    all_records: f2cfd625c7d59b75e03d442a0aba677a9da2436af85ce35f2589fb21405bb8e0
    context_signatures: f3e78c202fba4d0011b16f7e410acda8d3d68930c61396c07272710de1011afc
    origin: computed
    source: slh-dsa 0.2.5 on PyPI
  tiny-24:
    records: 8
    first_record: 8f2af0e2b6ece1fa5184f5a50e52f5a2e031f73d08720cec1007ff665ade78d8
    all_records: 9d9d3da1362583719829a3d08d4a64d4d23ad86e8d264625986a6fae6bb6bbbf
    context_signatures: aaa88fa2b8b3375936089e083c27931bd5a8de4f28657c12a48dcd4c5d4b0646
    origin: computed
    source: slh-dsa 0.2.5 on PyPI
  tiny-32:
    records: 8
    first_record: ddd40f9e70dfc6c37d90bd087a65ab3f1c269b6d8b22c7b6b3fd70215d4931e4
    all_records: 77972f94427239af349f01b7f0b90b55dc1bbd249b42600e0e8639aa7a97eb63
    context_signatures: 69a8141635624e328905dd5f740cf0325fc807043deb5850a16516609931d323
    origin: computed
    source: slh-dsa 0.2.5 on PyPI
