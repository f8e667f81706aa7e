"""What SLH-DSA adds to NIST's records, and what its core keeps between two commands."""

from hashlib import shake_256
from itertools import accumulate, pairwise
from struct import pack

from dse.verify.sponge import shake256_state
from dse.verify.values import flipped

_REFUSED = -1
_WOTS_HASH, _WOTS_PK, _TREE, _FORS_TREE, _FORS_ROOTS = range(5)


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


def bad_secret_keys(context):
    """SK.seed, PK.seed or PK.root has one wrong bit."""
    sk, n = context.records[0]["sk"], context.constants.n
    return [flipped(sk, at, 1) for at in (0, 2 * n, 4 * n - 1)]


def sessions(given, parts, pieces, context):
    """The session after each call of a sequence, as core.c.j2 lays it out."""
    sizes, n = context.constants, context.constants.n
    *unfinished, message = accumulate(parts)
    pk = given["pk"] if "pk" in given else given["sk"][2 * n :]
    if "sk" in given:
        rnd, prf_head = given["rnd"], given["sk"][n : 2 * n] + given["rnd"]
        randomizer = shake_256(prf_head + message).digest(n)
        states = [shake256_state(prf_head + each) for each in unfinished]
        yield from (rnd, *(rnd + bytes(n) + state for state in states), rnd + randomizer)
        before = [rnd + randomizer + state for state in states]
    else:
        yield (randomizer := given["randomizer"])
        before = [randomizer + bytes(n + 200)] * len(unfinished)
    for kept, each in zip(before, unfinished, strict=True):
        yield kept + shake256_state(randomizer + pk + each)
    yield (digest := shake_256(randomizer + pk + message).digest(8 * sizes.digest_lanes))
    roots = [bytes(n)] * sizes.k
    for number, piece in enumerate(pieces):
        nodes = [piece[at : at + n] for at in range(0, len(piece), n)]
        roots[number if number < sizes.k else 0] = _root(sizes, pk[:n], digest, roots, number, nodes)
        yield digest + b"".join(roots)


def _root(sizes, seed, digest, roots, number, nodes):
    """Algorithm 17 for one tree of FORS, or algorithm 11 for one layer."""
    md, tree, leaf = (
        int.from_bytes(digest[start:end])
        for start, end in pairwise((0, sizes.md_bytes, sizes.md_bytes + sizes.tree_bytes, sizes.digest_bytes))
    )
    layer, leaves = max(number - sizes.k, 0), 2**sizes.h_prime
    tree, key_pair = divmod((tree * leaves + leaf % leaves) % 2**sizes.h // leaves**layer, leaves)

    def hashed(kind, word2, word3, *inputs):
        address = pack(">IIQIIII", layer, 0, tree, kind, key_pair * (kind != _TREE), word2, word3)
        return shake_256(seed + address + b"".join(inputs)).digest(sizes.n)

    if number < sizes.k:
        index = (md >> 8 * sizes.md_bytes - sizes.a * (number + 1)) % 2**sizes.a + (number << sizes.a)
        kind, node, path = _FORS_TREE, hashed(_FORS_TREE, 0, index, nodes[0]), nodes[1:]
    else:
        digits = [int(each, 16) for each in (roots[0] if layer else hashed(_FORS_ROOTS, 0, 0, *roots)).hex()]
        digits += [int(each, 16) for each in f"{sum(15 - digit for digit in digits):03x}"]
        ends, path = nodes[: sizes.wots_len], nodes[sizes.wots_len :]
        for chain, digit in enumerate(digits):
            for step in range(digit, 15):
                ends[chain] = hashed(_WOTS_HASH, chain, step, ends[chain])
        kind, index, node = _TREE, key_pair, hashed(_WOTS_PK, 0, 0, *ends)
    for height, sibling in enumerate(path, 1):
        node = hashed(kind, height, index >> 1, *((sibling, node) if index & 1 else (node, sibling)))
        index >>= 1
    return node
