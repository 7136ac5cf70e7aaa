"""A job with next to no work in it, so that what is timed is the harness."""

from pydantic import BaseModel
from trivial import solve

from harness import Floor, Kit, whole_arm


class Sums(BaseModel):
    a: int
    b: int
    total: int
    gap: int
    even: bool
    sign: str


kit = Kit(
    name="trivial",
    answer=Sums,
    arms=[Floor("code", lambda pack: solve(pack.text)), whole_arm(Sums, "Add the two numbers.")],
)
