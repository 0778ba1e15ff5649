from inquest.service.checks.model import check
from inquest.settings.config import Config
from tests.support.model_server import ModelServer, Says, refusal


def test_no_model_is_no_fault():
    assert [finding.status for finding in check(Config())] == ["off"]


def test_each_model_is_tried():
    def reply(asked):
        return refusal(404, "No such model") if asked.body["model"] == "misspelt" else Says(None, cut_off=True)

    with ModelServer(reply) as server:
        main, large = check(server.config(large="misspelt"))
    assert (main.status, large.status) == ("ok", "failed")
    assert "model.large in inquest.toml" in large.detail
