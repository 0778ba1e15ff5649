"""Real servers and workers on one PostgreSQL database."""

from contextlib import ExitStack
from pathlib import Path

from tests.support.broken_shop import BrokenShop
from tests.support.held_model import HeldModel
from tests.support.postgres import PostgresServer
from tests.support.server import InquestProcess, InquestServer


class Cluster(ExitStack):
    """Its projects are `shop`, with a repository and the lab, and `logs`, with the shop's log alone."""

    def __init__(self, folder: Path, postgres: PostgresServer) -> None:
        super().__init__()
        self.postgres = postgres
        self.shop = BrokenShop(folder)
        self.home = folder / "home"
        self.home.mkdir()
        self.configure("")
        self.url = postgres.create_database()
        self.variables = {"INQUEST_DATABASE_URL": self.url}

    def configure(self, settings: str) -> None:
        projects = self.shop.toml("logs", lab=False) + self.shop.toml("shop")
        (self.home / "inquest.toml").write_text(f"{projects}\n{settings}")

    def add_model(self) -> HeldModel:
        model: HeldModel = self.enter_context(HeldModel())
        self.variables |= model.environment
        return model

    def add_server(self, *flags: str) -> InquestServer:
        server: InquestServer = self.enter_context(InquestServer(*flags, home=self.home, env=self.variables))
        return server

    def add_worker(self) -> InquestProcess:
        worker: InquestProcess = self.enter_context(InquestProcess("worker", home=self.home, env=self.variables))
        return worker
