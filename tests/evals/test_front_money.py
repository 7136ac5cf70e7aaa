import pytest

pytestmark = pytest.mark.kit("front-money")


def test_pack(pack, arm, graded):
    answer = arm(pack)
    graded.assert_fields(answer, pack.key)
