"""What SLH-DSA adds to NIST's records."""

_REFUSED = -1


def deterministic_coins(sk, context):
    """FIPS 205, algorithm 19, line 2: PK.seed stands for the randomness."""
    return sk[2 * context.constants.n : 3 * context.constants.n]


def full_cases(operation, context):
    if operation == "keygen":
        return []
    record, longest = context.records[0], context.constants.max_message_bytes
    given = {name: record[name] for name in (("m", "sk") if operation == "sign" else ("m", "sig", "pk"))}
    given["mlen"] = len(record["m"])
    lengths = [("mlen", longest + 1), ("mlen", 2**31 + given["mlen"]), ("ctxlen", 256), ("ctxlen", 2**32 - 1)]
    return [
        context.case(operation, f"{name} = {size}", given | {name: size}, {}, _REFUSED)
        for name, size in lengths
    ]
