"""Search for people, and the indexing behind it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from inquest.domain.access import LimitError, User
from inquest.domain.errors import BadInputError, InquestError
from inquest.domain.events import ModelUsed
from inquest.domain.incident import Gap
from inquest.domain.knowledge import Kind, SearchResult
from inquest.domain.masking import mask
from inquest.knowledge import search as hybrid
from inquest.knowledge.embedders import load_embedder, loaded_embedder
from inquest.knowledge.indexing import refresh, time_limit
from inquest.knowledge.shelves import Shelf, docs_shelves, issue_shelves, memory_shelves, repository_shelves
from inquest.service import limits
from inquest.service.context import Context
from inquest.settings.project import Project
from inquest.sources.git import GitRepository

MAX_QUERY_CHARACTERS = 1000


@dataclass
class Indexed:
    embedded: int = 0
    gaps: list[Gap] = field(default_factory=list)


def search(context: Context, user: User, project: Project, query: str, kind: Kind | None = None) -> SearchResult:
    """Answers from what is indexed within the time limit. It never loads the embedding model."""
    user.require("viewer", project.name)
    if not query.strip() or len(query) > MAX_QUERY_CHARACTERS:
        raise BadInputError(f"The query is empty or over {MAX_QUERY_CHARACTERS:,} characters; give a few words.")
    query = mask(query.replace("\0", " ").encode(errors="replace").decode())
    shelves = [shelf for shelf in shelves_of(context, project) if kind in (None, shelf.kind)]
    near = [shelf for shelf in shelves if shelf.kind != "issue"]
    gaps = refresh(context.database, near, time_limit(context.config.knowledge.index_seconds))
    result = hybrid.search(context.database, shelves, query, loaded_embedder(context.config))
    result.gaps += gaps
    _rerank(context, user, query, result)
    return result


def index(context: Context, projects: Iterable[Project], should_stop: Callable[[], bool] = lambda: False) -> Indexed:
    """Bring the whole index up to date, downloading the embedding model if need be."""
    shelves = [shelf for project in projects for shelf in shelves_of(context, project)]
    indexed = Indexed(gaps=refresh(context.database, shelves, should_stop))
    try:
        embedder = load_embedder(context.config)

        from inquest.knowledge.vectors import embed_missing

        indexed.embedded = embed_missing(context.database, embedder, should_stop)
    except InquestError as error:
        indexed.gaps.append(Gap(what=hybrid.WORDS_ONLY, why=str(error)))
    return indexed


def shelves_of(context: Context, project: Project) -> list[Shelf]:
    repository = GitRepository(project.repo) if project.repo and project.repo.is_dir() else None
    revision = repository.resolve(project.revision or "HEAD") if repository else None
    return [
        *memory_shelves(context.database, project),
        *docs_shelves(project),
        *(repository_shelves(project, revision) if revision else []),
        *issue_shelves(project),
    ]


def _rerank(context: Context, user: User, query: str, result: SearchResult) -> None:
    from inquest.knowledge.reranking import rerank
    from inquest.llm import open_model

    model = open_model(context.config)
    if model is None:
        return
    with model:
        try:
            limits.admit_model_use(context, user)
        except LimitError as error:
            result.gaps.append(Gap(what="Not reranked", why=str(error)))
            return
        rerank(model, query, result)
    if model.usage.model_calls:
        spent = model.usage.model_dump(include={"prompt_tokens", "completion_tokens", "cost"})
        limits.count_model_use(context, user, ModelUsed(step="rerank", model=model.name, **spent))
