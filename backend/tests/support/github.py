"""A GitHub Enterprise server with one repository, which a real bare git repository backs."""

import base64
import subprocess
import traceback
from urllib.parse import unquote

import jwt

from inquest.sources.git import run_git
from tests.support.github_contract import Operation
from tests.support.http import FakeServer, Reply

TOKEN = "personal-token-of-the-test"
INSTALLATION_TOKEN = "ghs_7_installation.token-of_the.test"

_REPO = "/repos/{owner}/{repo}"
_ROUTES = {
    "repository": ("GET", _REPO),
    "installation": ("GET", f"{_REPO}/installation"),
    "create_token": ("POST", "/app/installations/{installation_id}/access_tokens"),
    "ref": ("GET", f"{_REPO}/git/ref/{{ref}}"),
    "commit": ("GET", f"{_REPO}/git/commits/{{commit_sha}}"),
    "compare": ("GET", f"{_REPO}/compare/{{basehead}}"),
    "pulls": ("GET", f"{_REPO}/pulls"),
    "search": ("GET", "/search/issues"),
    "create_blob": ("POST", f"{_REPO}/git/blobs"),
    "create_tree": ("POST", f"{_REPO}/git/trees"),
    "create_commit": ("POST", f"{_REPO}/git/commits"),
    "create_ref": ("POST", f"{_REPO}/git/refs"),
    "create_pull": ("POST", f"{_REPO}/pulls"),
}


def refusal(status, message, *errors, **headers):
    body = {"message": message, "documentation_url": "https://docs.github.example.com/rest"}
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Reply({**body, "errors": list(errors)} if errors else body, status, headers)


def invalid(message):
    return refusal(422, "Validation Failed", {"resource": "PullRequest", "code": "custom", "message": message})


class FakeGitHub(FakeServer):
    """Leaving its `with` block fails if any request or reply broke GitHub's OpenAPI description."""

    def __init__(self, folder, source):
        self._operations = {name: Operation(*route) for name, route in _ROUTES.items()}
        super().__init__()
        subprocess.run(["git", "clone", "-q", "--bare", source, folder], check=True)
        self.folder, self.api = folder, f"{self.url}/api/v3"
        self._home = f"{self.api}/repos/acme/shop"
        self.pulls, self.issues, self.violations = [], [], []
        self.has_drafts, self.app_public_key = True, None
        self.instead = {}
        """By the name of an operation, the replies that its next calls get, without being carried out."""
        self.lose_reply_of = set()
        """Operations whose next call is carried out, and answered 502."""

    def __exit__(self, *details):
        super().__exit__(*details)
        assert not self.violations, "\n".join(self.violations)

    @property
    def settings(self):
        return {"repository": "acme/shop", "url": self.api, "seconds_between_writes": 0, "timeout": 120}

    @property
    def writes(self):
        return [request.path for request in self.requests if request.method != "GET"]

    def git(self, *arguments, stdin=b"", accept=(0,)):
        variables = {f"GIT_{role}_{key}": "github" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
        variables["GIT_INDEX_FILE"] = str(self.folder / "scratch-index")
        return run_git(self.folder, *arguments, stdin=stdin, accept=accept, variables=variables).decode().strip()

    def answer(self, request):
        try:
            [(name, found)] = [(name, m) for name, one in self._operations.items() if (m := one.match(request))]
            operation = self._operations[name]
            self.violations += operation.faults_in_request(request)
            assert request.headers["X-GitHub-Api-Version"] == "2022-11-28"
            reply = self._reply(name, request, unquote(found.groups("")[-1]) if found.groups() else "")
            reply.body = operation.completed(reply.status, reply.body)
            self.violations += operation.faults_in_reply(reply.status, reply.body)
        except Exception:  # noqa: BLE001 - raised in the test's own thread, when the block ends.
            self.violations.append(f"{request.method} {request.path}: {traceback.format_exc()}")
            return refusal(400, "The fake cannot answer this")
        return reply

    def _reply(self, name, request, last):
        credential = request.headers.get("Authorization", "").partition(" ")[2]
        if name in ("installation", "create_token"):
            assert jwt.decode(credential, self.app_public_key, ["RS256"])["iss"] == "7"
        elif credential not in (TOKEN, INSTALLATION_TOKEN):
            return refusal(401, "Bad credentials")
        if "/repos/" in request.path and "/repos/acme/shop/" not in f"{request.path}/":
            return refusal(404, "Not Found")
        if self.instead.get(name):
            return self.instead[name].pop(0)
        body = getattr(self, f"_{name}")(request, last)
        if name in self.lose_reply_of:
            self.lose_reply_of.remove(name)
            return refusal(502, "Server Error")
        return body if isinstance(body, Reply) else Reply(body, 201 if request.method == "POST" else 200)

    def _find(self, name):
        return self.git("rev-parse", "-q", "--verify", f"{name}^{{commit}}", accept=(0, 1))

    def _repository(self, *_):
        return {"url": self._home, "full_name": "acme/shop", "owner": {"login": "acme"}, "default_branch": "main"}

    def _installation(self, *_):
        # The description asks for the fields of both a user and an enterprise.
        account = {"login": "acme", "name": "Acme", "slug": "acme", "created_at": None, "updated_at": None}
        return {"id": 42, "app_id": 7, "account": account}

    def _create_token(self, request, _):
        return {"token": INSTALLATION_TOKEN, "expires_at": "2100-01-01T00:00:00Z", **request.json}

    def _ref(self, _, name):
        sha = self._find(f"refs/{name}")
        ref = {"ref": f"refs/{name}", "url": f"{self._home}/git/refs/{name}", "object": {"type": "commit", "sha": sha}}
        return ref if sha else refusal(404, "Not Found")

    def _commit(self, _, sha):
        if not self._find(sha):
            return refusal(404, "Not Found")
        tree, *parents = self.git("log", "-1", "--format=%T %P", sha).split()
        url = f"{self._home}/git/commits/{sha}"
        return {"sha": sha, "url": url, "tree": {"sha": tree}, "parents": [{"sha": parent} for parent in parents]}

    def _compare(self, _, both):
        base, head = both.split("...")
        if not self._find(head):
            return refusal(404, "Not Found")
        status = {head: "behind", base: "ahead"}.get(self.git("merge-base", base, head), "diverged")
        return {"status": status, "url": f"{self._home}/compare/{both}"}

    def _pulls(self, request, _):
        return [pull for pull in self.pulls if pull["head"]["label"] == request.query["head"]]

    def _search(self, *_):
        return {"total_count": len(self.issues), "incomplete_results": False, "items": self.issues}

    def _create_blob(self, request, _):
        return {"sha": self.git("hash-object", "-w", "--stdin", stdin=base64.b64decode(request.json["content"]))}

    def _create_tree(self, request, _):
        self.git("read-tree", request.json.get("base_tree", "--empty"))
        for entry in request.json["tree"]:
            sha = entry.get("sha")
            if "content" in entry:
                sha = self.git("hash-object", "-w", "--stdin", stdin=entry["content"].encode())
            line = f"{entry['mode']} {sha}" if sha else f"0 {'0' * 40}"
            self.git("update-index", "-z", "--index-info", stdin=f"{line}\t{entry['path']}\0".encode())
        return {"sha": self.git("write-tree")}

    def _create_commit(self, request, _):
        parents = [word for parent in request.json.get("parents", []) for word in ("-p", parent)]
        sha = self.git("commit-tree", *parents, request.json["tree"], stdin=request.json["message"].encode())
        return self._commit(request, sha)

    def _create_ref(self, request, _):
        if self._find(request.json["ref"]):
            return refusal(422, "Reference already exists")
        self.git("update-ref", request.json["ref"], request.json["sha"])
        return self._ref(request, request.json["ref"].removeprefix("refs/"))

    def _create_pull(self, request, _):
        asked, number = request.json, len(self.pulls) + 1
        label = f"acme:{asked['head']}"
        if not self._find(f"refs/heads/{asked['head']}"):
            return refusal(422, "Validation Failed", {"resource": "PullRequest", "field": "head", "code": "invalid"})
        if any(pull["head"]["label"] == label for pull in self.pulls):
            return invalid(f"A pull request already exists for {label}.")
        if asked.get("draft") and not self.has_drafts:
            return invalid("Draft pull requests are not supported in this repository.")
        if len(asked["body"]) > 65_536:
            return invalid("Body is too long (maximum is 65536 characters)")
        self.pulls.append(
            {
                **{field: asked[field] for field in ("title", "body", "draft")},
                "number": number,
                "url": f"{self._home}/pulls/{number}",
                "html_url": f"{self.url}/acme/shop/pull/{number}",
                "head": {"ref": asked["head"], "label": label},
                "base": {"ref": asked["base"]},
            }
        )
        return self.pulls[-1]
