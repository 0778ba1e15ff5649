"""Lets the small model put the best passages first. It can change their order and nothing else."""

from pydantic import BaseModel, Field

from inquest.domain.incident import Gap
from inquest.domain.knowledge import SearchResult
from inquest.llm import ModelClient, ModelError, render_prompt


class Order(BaseModel):
    best_first: list[int] = Field(description="Numbers of passages.")


def rerank(model: ModelClient, query: str, result: SearchResult) -> None:
    if len(result.passages) < 2:
        return
    prompt = render_prompt("inquest.knowledge", "rerank", query=query, passages=result.passages)
    try:
        order = model.ask("rerank", prompt, Order, "small").best_first
    except ModelError as error:
        result.gaps.append(Gap(what="Not reranked", why=str(error)))
        return
    numbered = dict(enumerate(result.passages, 1))
    result.passages = [numbered[number] for number in dict.fromkeys([*order, *numbered]) if number in numbered]
    result.is_reranked = True
