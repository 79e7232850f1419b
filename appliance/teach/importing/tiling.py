"""Windows that a network can take, which between them own every pixel of a picture once."""

from dataclasses import dataclass

from appliance.teach.importing.description import MisfitError, Side

USUAL_HALO, USUAL_OWNED = 64, 512
_COARSEST_STRIDE = 32


@dataclass(frozen=True)
class Span:
    """One side of a window. It may reach beyond the picture. Its output lacks `cropped` at each end."""

    start: int
    length: int
    cropped: int
    own: slice

    @property
    def stop(self) -> int:
        return self.start + self.length

    def cells(self, grid: int) -> tuple[slice, slice]:
        """The owned cells of an output with one cell for `grid` pixels: in that output, and in the whole picture's."""
        first, (shift, rest) = self.own.start // grid, divmod(self.start + self.cropped, grid)
        if rest:
            raise MisfitError("halo", f"the halo leaves no room for tiles that start on multiples of {grid} pixels")
        last = -(-self.own.stop // grid)
        return slice(first - shift, last - shift), slice(first, last)


def spans(length: int, side: Side) -> list[Span]:
    """Windows start on multiples of a network's stride, so that its pooling falls alike in each.

    A halo that is stated is also kept at the picture's edges.
    """
    longest = side.holding(USUAL_OWNED + 2 * (side.cropped + (USUAL_HALO if side.halo is None else side.halo)))
    seen = longest - 2 * side.cropped
    wanted = min(USUAL_HALO, seen // 4) * (not side.cropped) if side.halo is None else side.halo
    for stride in (_COARSEST_STRIDE >> each for each in range(_COARSEST_STRIDE.bit_length())):
        halo = -(-wanted // stride) * stride
        if 4 * (step := (seen - 2 * halo) // stride * stride) >= seen or (step > 0 and stride == 1):
            break
    if step <= 0:
        key = "halo" if seen > 0 else "cropped"
        raise MisfitError(key, f"the margins leave nothing of an input that is {longest} pixels across")
    outer = 0 if side.halo is None else halo
    lead = side.cropped + outer
    if length + 2 * lead <= longest:
        return [Span(-lead, side.holding(length + 2 * lead), side.cropped, slice(0, length))]
    found, start, owned = [], -lead, 0
    while owned < length:
        is_last = start + longest - lead >= length
        end = length if is_last else start + side.cropped + halo + step
        fitted = side.holding(length + lead - start) if is_last else longest
        found.append(Span(start, fitted, side.cropped, slice(owned, end)))
        start, owned = start + step, end
    return found


def centred(length: int, side: Side) -> Span:
    """The one window of a letterbox."""
    whole = side.holding(length)
    return Span(-((whole - length) // 2), whole, 0, slice(0, length))
