"""Windows and negatives inside a kernel, by the rules of `sampling`."""

import triton
import triton.language as tl

from wvtui.engine.training import sampling

_STRIDE = tl.constexpr(sampling.STRIDE)
_FIRST_MIXER, _SECOND_MIXER = map(tl.constexpr, sampling.MIXERS)
_FIRST_SHIFT, _SECOND_SHIFT, _THIRD_SHIFT = map(tl.constexpr, sampling.SHIFTS)


@triton.jit
def stretch(count: tl.tensor) -> tl.tuple:
    """This program's equal part of `count` examples: its first, and its end."""
    share = tl.cdiv(count, tl.num_programs(0))
    first = tl.program_id(0) * share
    return first, tl.minimum(first + share, count)


@triton.jit
def below(draw: tl.tensor, limit: tl.tensor) -> tl.tensor:
    """A number below `limit`, from the draw's high half."""
    return ((draw.to(tl.uint64, bitcast=True) >> 32) * tl.cast(limit, tl.uint64) >> 32).to(tl.int32)


@triton.jit
def in_window(
    units: tl.tensor, length: tl.tensor, here: tl.tensor, offsets: tl.tensor, reach: tl.tensor
) -> tl.tensor:
    places = here + offsets
    near = (offsets != 0) & (tl.abs(offsets) <= reach) & (places >= 0) & (places < length)
    return tl.load(units + places, near, -1) == tl.load(units + here)


@triton.jit
def contexts(
    words: tl.tensor,
    units: tl.tensor,
    length: tl.tensor,
    here: tl.tensor,
    reach: tl.tensor,
    slots: tl.tensor,
) -> tl.tuple:
    """The words at distance −1, +1, −2, …, and which of them the window holds."""
    offsets = (slots // 2 + 1) * (slots % 2 * 2 - 1)
    places = here + offsets  # loaded whether they are in the window or not, so as not to wait
    near = tl.load(words + places, (places >= 0) & (places < length), 0)
    return near, in_window(units, length, here, offsets, reach)


@triton.jit
def targets(
    words: tl.tensor,
    draws: tl.tensor,
    place: tl.tensor,
    alias: tl.tensor,
    vocabulary: tl.tensor,
    slots: tl.tensor,
    NEGATIVE: tl.constexpr,
) -> tl.tuple:
    """The word at a place in slot 0 and then its negatives, with their signs; 0 marks padding."""
    value = tl.load(draws + place).to(tl.uint64, bitcast=True) + slots.to(tl.uint64) * _STRIDE
    value = (value ^ (value >> _FIRST_SHIFT)) * _FIRST_MIXER
    value = (value ^ (value >> _SECOND_SHIFT)) * _SECOND_MIXER
    value ^= value >> _THIRD_SHIFT
    own, is_noise = below(value, vocabulary), (slots > 0) & (slots <= NEGATIVE)
    threshold = tl.load(alias + 2 * own, is_noise, 0).to(tl.uint32, bitcast=True)
    other = tl.load(alias + 2 * own + 1, is_noise, 0)
    noise = tl.where(value.to(tl.uint32) < threshold, own, other)
    signs = tl.where(slots == 0, 1.0, tl.where(is_noise, -1.0, 0.0))
    return tl.where(slots == 0, tl.load(words + place), noise), signs
