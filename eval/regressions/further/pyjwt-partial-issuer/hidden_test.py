import jwt
import pytest

TOKEN = jwt.encode({"iss": "b"}, "k")


def test_part_of_the_issuer_is_refused():
    with pytest.raises(jwt.InvalidIssuerError):
        jwt.decode(TOKEN, "k", algorithms=["HS256"], issuer="abc")


@pytest.mark.parametrize("issuer", ["b", ["a", "b"]])
def test_the_right_issuer_is_admitted(issuer):
    assert jwt.decode(TOKEN, "k", algorithms=["HS256"], issuer=issuer) == {"iss": "b"}
