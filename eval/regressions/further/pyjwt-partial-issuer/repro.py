import sys

import jwt

token = jwt.encode({"iss": "urn:shop"}, "k")
try:
    jwt.decode(token, "k", algorithms=["HS256"], issuer="urn:shop:admin")
except jwt.InvalidIssuerError:
    pass
else:
    sys.exit("admitted issuer urn:shop")
