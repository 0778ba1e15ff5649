from inquest.cli.flags import SourceFlags
from tests.support.repos import RepoBuilder


def test_a_checkout_gets_the_settings_of_its_own_project_and_of_no_other(tmp_path):
    shop, bank, clone, stranger = (RepoBuilder(tmp_path / name) for name in ("shop", "bank", "clone", "stranger"))
    bank.commit("Start", {"src/bank.py": ""})
    bank.git("worktree", "add", "-q", str(tmp_path / "hotfix"))
    clone.git("remote", "add", "origin", "git@git.example:acme/mail.git")
    file = tmp_path / "inquest.toml"
    file.write_text(
        '[projects.shop]\nrepo = "shop"\ntest_command = "make"\n[projects.bank]\nrepo = "bank"\n'
        '[projects.mail]\nurl = "https://git.example/acme/mail"\n'
    )

    def chosen(checkout, **flags):
        return SourceFlags(repo=checkout, config=file, **flags).load()[1]

    places = [shop.path, bank.path / "src", tmp_path / "hotfix", clone.path, stranger.path]
    assert [chosen(place).name for place in places] == ["shop", "bank", "bank", "mail", "stranger"]
    assert (chosen(stranger.path).test_command, chosen(stranger.path, project="shop").test_command) == (None, "make")
