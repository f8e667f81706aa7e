"""SLH-DSA's digests, from PyPI's slh-dsa and with none of our C. Run it to write a design's digests.yaml."""

import hashlib
import sys
from unittest import mock

import yaml
from slhdsa.lowlevel import slhdsa as outside
from slhdsa.lowlevel.parameters import ShakeParameter

from dse.designs import Instance, load_design
from dse.verify.drbg import NistDrbg
from dse.verify.oracles.nist import master_generator, record_text
from dse.verify.oracles.signature import context_questions

SOURCE = "slh-dsa 0.2.5 on PyPI"
HEADING = """\
# SHA-256 digests of the first records from NIST's seeds; docs/verification.md says what each covers.
# They are unpublished: `python -m tests.templates.slh_dsa_answers` computes them with an outside library.
"""


class Outside:
    def __init__(self, constants):
        self.n = constants["n"]
        sizes = (constants[name] for name in ("n", "h", "d", "h_prime", "a", "k"))
        self.parameters = ShakeParameter(0, *sizes, 4, constants["digest_bytes"])

    def parts(self, key):
        return tuple(key[at : at + self.n] for at in range(0, len(key), self.n))

    def keygen(self, coins):
        with mock.patch.object(outside, "token_bytes", side_effect=self.parts(coins)):
            sk, pk = map(b"".join, outside.keygen(self.parameters))
        return {"pk": pk, "sk": sk}

    def sign(self, record):
        context = record.get("ctx", b"")
        header = b"" if record.get("internal") else bytes([0, len(context)]) + context
        with mock.patch.object(outside, "token_bytes", return_value=record["sign_coins"]):
            return outside.sign(header + record["m"], self.parts(record["sk"]), self.parameters, True)


def digests(constants, count):
    scheme, master, records, texts = Outside(constants), master_generator(), [], []
    for index in range(count):
        seed, message = master.randombytes(48), master.randombytes(33 * (index + 1))
        generator = NistDrbg(seed)
        keys = scheme.keygen(generator.randombytes(3 * scheme.n))
        records.append({**keys, "m": message, "sign_coins": generator.randombytes(scheme.n)})
        signed = scheme.sign(records[-1]) + message
        fields = {"count": index, "seed": seed, "mlen": len(message), "msg": message, **keys}
        texts.append(record_text({**fields, "smlen": len(signed), "sm": signed}))
    contents = {
        "first_record": texts[0].encode(),
        "all_records": "\n".join(texts).encode(),
        "context_signatures": b"".join(map(scheme.sign, context_questions(records, has_internal=True))),
    }
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}
    return {"records": count, **hashes, "origin": "computed", "source": SOURCE}


def digests_text(design, count):
    sets = {name: digests(Instance(design, name).constants, count(name)) for name in design.param_sets}
    return yaml.safe_dump({"format": 1, "param_sets": sets}, sort_keys=False)


if __name__ == "__main__":
    slh_dsa = load_design(sys.argv[1] if sys.argv[1:] else "slh-dsa")
    text = digests_text(slh_dsa, lambda name: 2 if name.endswith("s") else 8)
    slh_dsa.oracle.digests.write_text(HEADING + text, encoding="utf-8")
