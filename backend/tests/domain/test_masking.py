import pytest

from inquest.domain.masking import mask, mask_json, register_secret


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("postgres://app:s3cr3t@db:5432/shop", "s3cr3t"),
        ("Authorization: Bearer abc123def456", "abc123def456"),
        ('{"password": "correct horse"}', "correct horse"),
        ('{\\"api_key\\": \\"abcdefgh\\"}', "abcdefgh"),
        ("GET /hook?token=a1b2c3d4&page=2", "a1b2c3d4"),
        ("using ghp_" + "a" * 30, "a" * 30),
        ("-----BEGIN RSA PRIVATE KEY-----\nMIIabc\n-----END RSA PRIVATE KEY-----", "MIIabc"),
        ("-----BEGIN PGP PRIVATE KEY BLOCK-----\n\nlQOYBF4x9c0BCADq1", "lQOYBF"),
        ("deploy/key.pem:2:" + "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" * 2, "MIIEvQ"),
        ("env DB_PASSWORD=correcthorse ./run", "correcthorse"),
        ("password = Hunter2hunter", "Hunter2"),
        ('api_key: str = "abcdefgh"', "abcdefgh"),
        (':secret_key_base => "abcdefgh"', "abcdefgh"),
        ("mysql --password hunter2 shop", "hunter2"),
        ("<password>hunter</password>", "hunter"),
        ("11:   - name: DB_PASSWORD\n12:     value: hunter", "hunter"),
        ("Cookie: theme=dark; sid=abcdef", "abcdef"),
        ("GET /blob?sv=1&sig=" + "Ab1" * 9, "Ab1"),
    ],
)
def test_secrets_are_masked(text, secret):
    assert secret not in mask(text)
    assert mask(mask(text)) == mask(text)


@pytest.mark.parametrize(
    "text",
    [
        "token = load_token()",
        "login(password=password)",
        "Failed password for root",
        "token: Token1(x)",
        "max_tokens=100",
        "password = password1",
        "dict(PASSWORD=password)",
        "sha256:" + "ab12" * 16,
        'if pem.startswith("-----BEGIN PRIVATE KEY-----"):\n    return load(pem)',
    ],
)
def test_code_and_prose_are_left_alone(text):
    assert mask(text) == text


def test_a_configured_secret_is_masked_wherever_it_stands():
    register_secret("plain-words-only")
    assert mask_json({"lines": ["saw plain-words-only"], "password": "x"}) == {
        "lines": ["saw [masked]"],
        "password": "[masked]",
    }
