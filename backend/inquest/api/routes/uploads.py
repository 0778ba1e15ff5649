"""Files for an investigation."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request

from inquest.api.access import Ctx, Responder
from inquest.domain.errors import BadInputError
from inquest.service.uploads import Upload, UploadKind, receiving

router = APIRouter(tags=["investigations"])

_FILE_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
}
_ABOVE_ANY_SETTING = 1 << 40


@router.post("/uploads", openapi_extra={"requestBody": _FILE_BODY}, max_body_size=_ABOVE_ANY_SETTING)
async def upload_file(
    _: Responder, context: Ctx, request: Request, kind: UploadKind, name: Annotated[str, Query(max_length=255)]
) -> Upload:
    """The body is the file itself, so nothing is read before the sender is known."""
    megabytes = context.config.server.upload_megabytes
    too_large = HTTPException(413, f"The file is over {megabytes} MB; compress or cut it, or use the command line.")
    if int(request.headers.get("content-length", 0)) > megabytes << 20:
        raise too_large
    with receiving(context, kind, name) as (upload_id, path), path.open("wb") as file:
        async for chunk in request.stream():
            if file.tell() + len(chunk) > megabytes << 20:
                raise too_large
            await asyncio.to_thread(file.write, chunk)
        if not file.tell():
            raise BadInputError(f"{path.name} is empty; choose another file.")
        return Upload(id=upload_id, kind=kind, name=path.name, size=file.tell())
