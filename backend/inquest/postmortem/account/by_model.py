"""Lets a model say which of the reporter's words are which. It can only choose among them."""

from dataclasses import replace

from pydantic import BaseModel, Field

from inquest.llm import UnusableReplyError, render_prompt
from inquest.llm.client import ModelClient
from inquest.postmortem.account.reading import Account


class _Parts(BaseModel):
    symptom: str = Field(description="What failed, and from when.")
    cause: str = Field(description="What the reporter blames. Empty if nothing.")
    fix: str = Field(description="What was done to end it, and when. Empty if nothing.")
    recovery: str = Field(description="That it recovered, and when. Empty if not said.")


def read_again(account: Account, model: ModelClient) -> Account:
    def check(parts: _Parts) -> None:
        if invented := [name for name, words in parts.model_dump().items() if words not in account.text]:
            raise UnusableReplyError(f"Copy the words exactly; these are not in the account: {', '.join(invented)}.")

    prompt = render_prompt("inquest.postmortem.account", "parts", account=account.text)
    parts = model.ask("read the account", prompt, _Parts, tier="small", check=check)
    return replace(account, **{name: words.strip() for name, words in parts.model_dump().items() if words.strip()})
