"""R's default random stream: the Mersenne Twister, with R's seeding and its two samplers."""

import operator
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from rbase_py.plumbing.arguments import as_count
from rbase_py.plumbing.arrays import Floats, Ints
from rbase_py.semantics.session import like_r_session, r_session

_STATE_WORDS = 624
_STATE_BITS = 19937
_SHORTEST_JUMP = 1 << 22
_LARGEST_SEED = 2**31 - 1


class RandomStream:
    """The draws that R makes after `set.seed(seed)`.

    Pass one stream as `seed=` to several calls, and each goes on where the last one stopped, as
    the calls of an R script do. A stream can be copied and pickled. It samples as R does from
    version 3.6, unless `omiclass.like_r` names an older one.

    Parameters
    ----------
    seed : int, default 1

    Examples
    --------
    >>> stream = RandomStream(1)
    >>> stream.uniforms(2)  # runif(2)
    array([0.26550866, 0.3721239 ])
    >>> stream.permutation(5) + 1  # sample(5)
    array([1, 2, 5, 3, 4])
    """

    _is_internal = False
    """A stream that the user made follows `like_r` anywhere, and ours only in an `r_function`."""

    def __init__(self, seed: int = 1) -> None:
        word = as_count(seed, "seed", -_LARGEST_SEED, _LARGEST_SEED)
        # R fills the state from a congruential generator, whose first 51 values it passes over.
        words = [word := (69069 * word + 1) & 0xFFFFFFFF for _ in range(51 + _STATE_WORDS)]
        self._twister = np.random.MT19937(0)
        self._set_state(np.array(words[51:], dtype=np.uint32))
        self._skipped = 0

    def uniforms(self, count: int) -> Floats:
        """Draw `count` numbers between 0 and 1, as `runif` does."""
        # R keeps 0 out of the range.
        return np.maximum(self._words(count) * 2.0**-32, 0.5 / (2**32 - 1))

    def skip(self, count: int) -> None:
        """Pass over `count` uniforms. The work is put off until the next draw."""
        if count < 0:
            raise ValueError(f"count is {count}; a stream cannot go back.")
        self._skipped += operator.index(count)

    def indices(self, sizes: Sequence[int]) -> Ints:
        """Draw a position below each size in turn, as `sample.int(size, 1) - 1` does."""
        if len(sizes) and not 1 <= min(sizes) <= max(sizes) <= _LARGEST_SEED:
            raise ValueError(f"sizes run from {min(sizes)} to {max(sizes)}; give 1 to 2**31 - 1.")
        session = r_session() if self._is_internal else like_r_session()
        if session and session.r_before(3, 6):  # R's `sample.kind = "Rounding"`.
            return (self.uniforms(len(sizes)) * sizes).astype(np.intp)
        chosen: list[int] = []

        def halves() -> Iterator[int]:
            while True:  # Rejection sampling uses at least one word for each size that is left.
                yield from (self._words(len(sizes) - len(chosen)) >> 16).tolist()

        draw = halves().__next__
        for size in map(int, sizes):
            mask, value = (1 << (size - 1).bit_length()) - 1, size
            while value >= size:
                value = (draw() if mask < 0xFFFF else draw() << 16 | draw()) & mask
            chosen.append(value)
        return np.array(chosen, dtype=np.intp)

    def permutation(self, count: int) -> Ints:
        """Shuffle the positions below `count`, as `sample.int(count) - 1` does."""
        left, order = list(range(count)), []
        for at in self.indices(range(count, 0, -1)).tolist():
            order.append(left[at])
            left[at] = left[-1]
            left.pop()
        return np.array(order, dtype=np.intp)

    def _words(self, count: int) -> NDArray[np.uint64]:
        if self._skipped >= _SHORTEST_JUMP:
            self._jump(self._skipped)
        elif self._skipped:
            self._twister.random_raw(self._skipped, output=False)
        self._skipped = 0
        return self._twister.random_raw(count)

    def _jump(self, count: int) -> None:
        """Jump ahead in logarithmic time: any later state is an XOR of some of the next 19937.

        The method is that of Haramoto et al. (2008), "Efficient jump ahead for F2-linear random
        number generators".
        """
        keys = []
        for _ in range(_STATE_BITS // _STATE_WORDS + 2):
            keys.append(self._twister.state["state"]["key"])
            self._twister.random_raw(_STATE_WORDS, output=False)
        states = sliding_window_view(np.concatenate(keys), _STATE_WORDS)
        key = np.bitwise_xor.reduce(states[_exponents(_jump_polynomial(count))])
        self._set_state(key, self._twister.state["state"]["pos"])

    def _set_state(self, key: NDArray[np.uint32], position: int = _STATE_WORDS) -> None:
        self._twister.state = {"bit_generator": "MT19937", "state": {"key": key, "pos": position}}


Seed = int | RandomStream | None


def as_stream(seed: Seed) -> RandomStream:
    """The caller's own stream, or a new one. No seed means seed 1, so every run is the same."""
    if isinstance(seed, RandomStream):
        return seed
    stream = RandomStream(1 if seed is None else seed)
    stream._is_internal = True
    return stream


def _jump_polynomial(count: int) -> int:
    """t ** count, modulo the twister's characteristic polynomial. Bit i stands for t ** i."""
    modulus = 1
    for bit in range(32):  # Horner's rule, over the bits of the twist matrix's last row.
        shift = 1 if bit == 31 else 0
        modulus = (modulus << 623 ^ modulus << 396) << shift ^ (0x9908B0DF >> bit & 1)
    terms = _exponents(modulus).tolist()
    power = 1
    for digit in f"{count:b}":
        # Modulo 2, squaring doubles each exponent, as reading the bits in base 4 does.
        power = _remainder(int(f"{power:b}", 4) << int(digit), terms)
    return power


def _remainder(polynomial: int, terms: list[int]) -> int:
    """What is left after dividing by the polynomial with these exponents, modulo 2."""
    # The divisor is t ** 19937 * (1 + g), and 1 / (1 + g) = (1 + g) (1 + g ** 2) (1 + g ** 4) ...
    quotient, drops = polynomial >> _STATE_BITS, [_STATE_BITS - term for term in terms[:-1]]
    while drops := [drop for drop in drops if drop < quotient.bit_length()]:
        quotient ^= reduce(operator.xor, (quotient >> drop for drop in drops))
        drops = [2 * drop for drop in drops]
    return polynomial ^ reduce(operator.xor, (quotient << term for term in terms))


def _exponents(polynomial: int) -> Ints:
    digits = np.frombuffer(f"{polynomial:b}".encode(), dtype=np.uint8)
    return np.flatnonzero(digits[::-1] == ord("1"))
