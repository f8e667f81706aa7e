"""NIST's first records for ML-KEM and ML-DSA, from kyber-py and dilithium-py and with none of our C."""

import hashlib

from dilithium_py import ml_dsa
from kyber_py import ml_kem

from dse.verify.drbg import NistDrbg
from dse.verify.oracles.nist import master_generator, record_text
from dse.verify.oracles.signature import context_questions


def _scheme(module, param_set):
    return getattr(module, param_set.upper().replace("-", "_"))


def _digests(texts):
    return {"first_record": hashlib.sha256(texts[0].encode()).hexdigest()}


def ml_kem_digests(param_set):
    scheme, seed = _scheme(ml_kem, param_set), master_generator().randombytes(48)
    generator = NistDrbg(seed)
    pk, sk = scheme.key_derive(generator.randombytes(64))
    ss, ct = scheme._encaps_internal(pk, generator.randombytes(32))
    return _digests([record_text({"count": 0, "seed": seed, "pk": pk, "sk": sk, "ct": ct, "ss": ss})])


def ml_dsa_digests(param_set):
    scheme, master, records, texts = _scheme(ml_dsa, param_set), master_generator(), [], []

    def sign(record):
        context = record.get("ctx", b"")
        message = bytes([0, len(context)]) + context + record["m"]
        return scheme._sign_internal(record["sk"], message, record["sign_coins"])

    for index in range(3):
        seed, message = master.randombytes(48), master.randombytes(33 * (index + 1))
        generator = NistDrbg(seed)
        pk, sk = scheme.key_derive(generator.randombytes(32))
        records.append({"sk": sk, "m": message, "sign_coins": generator.randombytes(32)})
        signed = sign(records[-1]) + message
        fields = {"count": index, "seed": seed, "mlen": len(message), "msg": message, "pk": pk, "sk": sk}
        texts.append(record_text({**fields, "smlen": len(signed), "sm": signed}))
    signatures = b"".join(map(sign, context_questions(records)))
    return {**_digests(texts), "context_signatures": hashlib.sha256(signatures).hexdigest()}
