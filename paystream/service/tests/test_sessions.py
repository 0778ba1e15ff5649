from app.sessions import hash_password


def test_only_the_right_password_signs_in(app, client):
    with app.state.pool.connection() as db:
        db.run("INSERT INTO users VALUES ('owner', 'mer_test', 'salt', 10, ?)", hash_password("right", "salt", 10))
    assert client.post("/v1/sessions", json={"username": "owner", "password": "wrong"}).status_code == 401
    assert client.post("/v1/sessions", json={"username": "owner", "password": "right"}).status_code == 201
