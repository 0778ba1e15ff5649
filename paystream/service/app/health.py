from fastapi import APIRouter, Request

router = APIRouter()


@router.get("/health")
def health(request: Request):
    with request.app.state.pool.connection() as db:
        db.run("SELECT 1")
    return {"status": "ok", "release": request.app.state.settings.release}
