"""The real HolmesGPT engine behind its chat route. Run it with an interpreter that has `holmesgpt`.

Its wheel holds the engine and the request and reply types, but not the server, so the route is written here.
It gets one tool, which prints a log file.
"""

import shlex
import sys

import uvicorn
from fastapi import FastAPI
from holmes.config import Config
from holmes.core.conversations import build_chat_messages
from holmes.core.llm import DefaultLLM
from holmes.core.models import ChatRequest, ChatResponse
from holmes.core.tool_calling_llm import ToolCallingLLM
from holmes.core.tools import ToolsetStatusEnum, YAMLToolset
from holmes.core.tools_utils.tool_executor import ToolExecutor

port, model_url, log = sys.argv[1:]
tool = {"name": "read_log", "description": "Read the service's log", "command": f"cat {shlex.quote(log)}"}
toolset = YAMLToolset(name="logs", description="Logs", enabled=True, tools=[tool], status=ToolsetStatusEnum.ENABLED)
model = DefaultLLM("openai/gpt-4o", api_key="none", api_base=model_url)
engine = ToolCallingLLM(ToolExecutor([toolset]), 5, model, tool_results_dir=None)
app = FastAPI()


@app.post("/api/chat")
def chat(request: ChatRequest) -> ChatResponse:
    messages = build_chat_messages(
        request.ask, None, engine, Config(), additional_system_prompt=request.additional_system_prompt
    )
    result = engine.call(messages, response_format=request.response_format)
    return ChatResponse(analysis=result.result, tool_calls=result.tool_calls, conversation_history=result.messages)


uvicorn.run(app, host="127.0.0.1", port=int(port))
