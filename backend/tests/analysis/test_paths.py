import pytest

from inquest.analysis.paths import PathMap

FILES = ["src/shop/utils.py", "src/shop/api/utils.py", "main.py", "src/shop/decoder.py"]


@pytest.mark.parametrize(
    ("deployed", "expected"),
    [
        ("/srv/releases/42/shop/api/utils.py", "src/shop/api/utils.py"),
        ("C:\\apps\\shop\\utils.py", "src/shop/utils.py"),
        ("/app/main.py", "main.py"),
        ("/venv/lib/python3.12/site-packages/shop/utils.py", "src/shop/utils.py"),
        ("/venv/lib/python3.12/site-packages/requests/utils.py", None),
        ("/usr/lib/python3.12/json/decoder.py", None),
    ],
)
def test_deployment_paths_map_onto_the_repository(deployed, expected):
    assert PathMap(FILES).find(deployed) == expected
