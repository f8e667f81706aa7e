# SHA-256 digests of the first records from NIST's seeds; docs/verification.md says what each covers.
# They are unpublished: `python -m tests.templates.slh_dsa_answers` computes them with an outside library.
format: 1
param_sets:
  slh-dsa-shake-128s:
    records: 2
    first_record: 762daea18e5a23247330ebcc29b5b502ba9983df253f6d51a407bc095d18ead7
    all_records: 2b70bc7d60b5555d8b2e8ac4f2f0a511f4d5404ae0534760c47ff2a79f0e19ce
    context_signatures: a038758c67bad12a70c2896fb7a3aea5a9d0a86a17d4562c8f0213c36b465003
    origin: computed
    source: slh-dsa 0.2.5 on PyPI
  slh-dsa-shake-128f:
    records: 8
    first_record: 062383dd92b4a4752ebb7c4532ce6bbbcb865ff1d36d176c2c88d82a59c12be7
    all_records: cf4a644792d660400a0c377fb69c35250aafb49fcb3e6c517c77062830d2839b
    context_signatures: 56bf8dfeefdba52d4095f299c690155cab5c26a146f9db645ebf078f6397fbd1
    origin: computed
    source: slh-dsa 0.2.5 on PyPI
  slh-dsa-shake-192s:
    records: 2
    first_record: e7a2f695430b45c991b4805b7a8c878334e9f4a83b2214fe466abcc3ad0d175c
    all_records: 02fb7039460357b4ff766770b61c9305ac1db70d37c0c36eb175cb7f6e7715e3
    context_signatures: ea3b996c863b784d180854d3d37ac2e13a9453f9649adf618b44cb9e8c355b07
    origin: computed
    source: slh-dsa 0.2.5 on PyPI
  slh-dsa-shake-192f:
    records: 8
    first_record: 932d3a98df2e772ded4196f11a80608647d16028c6bd00ab1c6cdbaf9c8c7c82
    all_records: bad95ac1b9ac276f6e68ea61ff985a5fb96f096a83470727274e7b01c6c618e1
    context_signatures: 5e5b53e6db33b277986d9c6cfb510a89b2c6f769ae607e5e8286ca4455b4c885
    origin: computed
    source: slh-dsa 0.2.5 on PyPI
  slh-dsa-shake-256s:
    records: 2
    first_record: 7945956ed29b9829ca2c9b903250f0df3f4f7406cf6aeeb037c4ca5e8010cfe7
    all_records: 54fab14697f868621e13d872d9273f138d1a02abf9db258915cf0fa7807a868b
    context_signatures: 13ab41c4bfff3dfe466927d177d730df7d2fd338b651c308498393e0ed8a3e16
    origin: computed
    source: slh-dsa 0.2.5 on PyPI
  slh-dsa-shake-256f:
    records: 8
    first_record: b9e2f81f7265d53391bb65ab5dd97ce36d822cc97974e47c3ace3ac2a8f25946
    all_records: 51748e10942dff7441954ce17927a8c4c1328984df20b9c4dbb6f0af4e153095
    context_signatures: db6c9ae96e034309beeefbcd807665a35b05cb7ac97ff1f1585cfbd41228ac80
    origin: computed
    source: slh-dsa 0.2.5 on PyPI
