"""Tokens, and an OpenID Connect provider that checks what a real one does."""

import base64
import hashlib
import time
from urllib.parse import parse_qsl, urlencode

from joserfc import jwt
from joserfc.jwk import ECKey

from inquest.domain.access import User
from inquest.service import tokens
from tests.support.http import FakeServer, Reply


def bearer(context, name, roles):
    return {"Authorization": f"Bearer {tokens.issue(context, User(name=name, roles=roles), by='test')}"}


class OidcProvider(FakeServer):
    """Signs in whoever `claims` describes."""

    client_id, client_secret = "inquest", "provider-secret-1"

    def __init__(self):
        super().__init__()
        self.claims = {}
        self.published_key = self.signing_key = self.new_key()
        self._asked = {}

    @staticmethod
    def new_key():
        return ECKey.generate_key("P-256", {"kid": "one"})

    def answer(self, request):
        if request.path == "/.well-known/openid-configuration":
            endpoints = {"authorization_endpoint": "authorize", "token_endpoint": "token", "jwks_uri": "keys"}
            urls = {name: f"{self.url}/{path}" for name, path in endpoints.items()}
            return Reply({"issuer": self.url, "id_token_signing_alg_values_supported": ["ES256"], **urls})
        if request.path == "/keys":
            return Reply({"keys": [self.published_key.as_dict(private=False)]})
        if request.path == "/authorize":
            self._asked = request.query
            query = urlencode({"code": "the-code", "state": request.query["state"]})
            return Reply(status=302, headers={"Location": f"{request.query['redirect_uri']}?{query}"})
        return self._exchange(request)

    def _exchange(self, request):
        form = dict(parse_qsl(request.body.decode()))
        client = base64.b64encode(f"{self.client_id}:{self.client_secret}".encode()).decode()
        challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        sent = (request.headers["Authorization"], form["code"], form["redirect_uri"], challenge.decode())
        if sent != (f"Basic {client}", "the-code", self._asked["redirect_uri"], self._asked["code_challenge"]):
            return Reply({"error": "invalid_grant"}, 400)
        issued = int(time.time())
        standard = {"iss": self.url, "aud": self.client_id, "iat": issued, "exp": issued + 600}
        claims = {**standard, "sub": "subject-1", "nonce": self._asked["nonce"], **self.claims}
        id_token = jwt.encode({"alg": "ES256", "kid": "one"}, claims, self.signing_key)
        return Reply({"access_token": "access", "token_type": "Bearer", "id_token": id_token})
