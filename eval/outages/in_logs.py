"""Incidents that are told by logs alone."""

from outages import formats
from outages.scene import END, ONSET, Scene, incident


@incident(
    "Customers can't place orders, 500s since about 13:30 UTC", "space|disk", "pg_wal|base/", service="postgresql"
)
def full_disk(scene: Scene) -> None:
    app, database = scene.log("orders.log", formats.python), scene.log("postgresql.log", formats.postgres)
    scene.traffic(app)
    scene.noise(app)
    for due in range(0, END, 5):
        database(due, "info", f"checkpoint complete: wrote {scene.randint(90, 900)} buffers")
    for minute in scene.times(0.3):
        database(minute, "error", 'duplicate key value violates unique constraint "carts_pkey"')
    for minute in scene.times(4, ONSET):
        database(
            minute,
            "error",
            f'could not extend file "base/16384/{scene.randint(24570, 24579)}": No space left on device',
        )
        for _ in range(2):
            app(minute + 0.001, "error", f"could not save order {scene.randint(10**5, 10**6)}: transaction aborted")
        scene.request(app, minute + 0.002, method="POST", path="/api/orders", status=500)


@incident("Checkout fails for everyone. We deployed nothing.", "certificate", r"tax\.vendor\.example")
def expired_certificate(scene: Scene) -> None:
    log = scene.log("checkout.log", formats.cri(formats.zap))
    scene.traffic(log)
    scene.noise(log)
    for minute in scene.times(5, ONSET):
        error = (
            'Post "https://tax.vendor.example/v2/quote": tls: failed to verify certificate: x509: certificate has '
            f"expired or is not yet valid: current time 2026-03-10T13:{scene.randint(27, 59)}:00Z "
            "is after 2026-03-10T13:27:00Z"
        )
        log(minute, "error", "could not price the basket", error=error)
        scene.request(log, minute, method="POST", path="/api/checkout", status=502)


@incident("sign-in is flaky", "DNS|resol|EAI_AGAIN", r"sessions\.cache\.internal")
def dns(scene: Scene) -> None:
    log = scene.log("web.log", formats.pino, name="web")
    scene.traffic(log)
    scene.noise(log)
    message = "getaddrinfo EAI_AGAIN sessions.cache.internal"
    stack = f"Error: {message}\n    at GetAddrInfoReqWrap.onlookupall [as oncomplete] (node:dns:120:26)"
    for minute in scene.times(3, ONSET):
        log(minute, "error", "request errored", err={"type": "Error", "message": message, "stack": stack})
        scene.request(log, minute, method="POST", path="/login", status=500, duration_ms=5004)


@incident("About a third of requests get a 504", r"10\.0\.3\.17", "tim(ed|ing|e) ?out")
def upstream_behind_nginx(scene: Scene) -> None:
    access, errors = scene.log("access.log", formats.access), scene.log("error.log", formats.nginx_error)
    scene.traffic(access, 21, end=ONSET)
    scene.traffic(access, 14, start=ONSET)
    for minute in scene.times(0.8):
        missing = scene.choice(["favicon.ico", ".env", "wp-login.php"])
        errors(
            minute,
            "error",
            f'open() "/srv/www/{missing}" failed (2: No such file or directory), client: {scene.address()}',
        )
    for minute in scene.times(7, ONSET):
        client, path = scene.address(), scene.choice(["/api/cart", "/api/orders", "/api/search"])
        scene.request(access, minute, path=path, client=client, status=504, duration_ms=60001)
        errors(
            minute,
            "error",
            f"upstream timed out (110: Connection timed out) while reading response header from upstream, "
            f'client: {client}, server: shop.example, request: "GET {path} HTTP/1.1", '
            f'upstream: "http://10.0.3.17:8080{path}", host: "shop.example"',
        )


@incident("The ingest worker keeps restarting", "memory", "partner-sync", service="ingest", evidence=["Killed process"])
def oversized_messages(scene: Scene) -> None:
    worker, host = scene.log("ingest.log", formats.logfmt), scene.log("syslog", formats.syslog, host="worker-2")
    scene.noise(worker)
    for minute in scene.times(12):
        sender = scene.choice(["storefront", "mobile", "partner-sync", "backoffice"])
        worker(minute, "info", "message received", producer=sender, size_bytes=round(scene.about(4000, 0.6)))
    for minute in range(0, END, 10):
        host(minute, "info", "(root) CMD (/usr/lib/sysstat/sa1 1 1)", program=f"CRON[{2000 + minute}]")
    for minute in range(ONSET, END, 4):
        worker(minute, "info", "message received", producer="partner-sync", size_bytes=round(scene.about(3e8)))
        killed = f"Killed process {7000 + minute} (ingest) total-vm:2412044kB, anon-rss:1046512kB"
        host(minute + 0.2, "error", f"Memory cgroup out of memory: {killed}", program="kernel")
        host(minute + 0.21, "error", "ingest.service: Failed with result 'oom-kill'.", program="systemd[1]")
        worker(minute + 0.4, "info", "starting consumer", version="3.4.1")


@incident("Staff can't get into the bastion, ssh drops the connection", r"203\.0\.113\.77", "password|guess|brute")
def password_guessing(scene: Scene) -> None:
    log = scene.log("auth.log", formats.syslog, host="bastion")

    def sshd(minute: float, message: str) -> None:
        log(minute, "info", message, program=f"sshd[{scene.randint(1000, 30000)}]")

    for minute in scene.times(1.5):
        sshd(minute, f"Accepted publickey for deploy from {scene.address()} port {scene.randint(30000, 60000)} ssh2")
    for minute in scene.times(0.6):
        sshd(minute, f"Failed password for root from {scene.address()} port {scene.randint(30000, 60000)} ssh2")
    for minute in scene.times(30, ONSET):
        user = scene.choice(["root", "invalid user admin", "invalid user oracle", "invalid user test"])
        sshd(minute, f"Failed password for {user} from 203.0.113.77 port {scene.randint(30000, 60000)} ssh2")
    for minute in scene.times(1, ONSET + 1):
        sshd(minute, "error: beginning MaxStartups throttling")


@incident("The site has been sluggish for half an hour, no errors that I can see", r"192\.0\.2\.44")
def scraper_flood(scene: Scene) -> None:
    log = scene.log("access.log", formats.access)
    scene.traffic(log, end=ONSET)
    for minute in scene.times(15, ONSET):
        scene.request(log, minute, duration_ms=round(scene.about(700)))
    for minute in scene.times(90, ONSET):
        path, took = f"/api/search?page={scene.randint(1, 9000)}", round(scene.about(900))
        scene.request(log, minute, path=path, client="192.0.2.44", status=200, duration_ms=took, agent="Scrapy/2.11")


@incident("Search is slow", "elasticsearch")
def silent_slowdown(scene: Scene) -> None:
    log = scene.log("catalog.json", formats.ecs, **{"service.name": "catalog"})
    scene.noise(log)
    for minute in scene.times(20):
        target = scene.choice(["elasticsearch", "redis", "pricing"])
        took = round(scene.about(2400 if target == "elasticsearch" and minute > ONSET else 20))
        log(minute, "info", "outbound call finished", upstream=target, elapsed_ms=took)
        path = "/api/search" if target == "elasticsearch" else "/api/products"
        scene.request(log, minute, path=path, duration_ms=took + 12)


@incident("Some API calls fail, and a retry usually works", "api-3")
def one_bad_host(scene: Scene) -> None:
    log = scene.log("api.log", formats.logfmt, service="api")
    scene.noise(log)
    for minute in scene.times(30):
        host = f"api-{scene.randint(1, 4)}"
        broken = {"status": 503} if host == "api-3" and minute > ONSET and scene.random() < 0.7 else {}
        scene.request(log, minute, host=host, **broken)


@incident("Saving an invoice hangs and then times out", "lock", "invoices|5521")
def lock_waits(scene: Scene) -> None:
    app, database = scene.log("billing.log", formats.spring), scene.log("postgresql.log", formats.postgres)
    scene.traffic(app)
    scene.noise(app)
    for minute in scene.times(0.4):
        database(minute, "info", f"duration: {scene.about(1300):.3f} ms  statement: SELECT count(*) FROM audit_events")
    database(ONSET - 0.5, "info", "statement: ALTER TABLE invoices ADD COLUMN ref uuid DEFAULT gen_random_uuid()")
    for minute in scene.times(3, ONSET):
        waiter = scene.randint(6000, 6900)
        database(
            minute,
            "info",
            f"process {waiter} still waiting for RowExclusiveLock on relation 16502 of database 16384 after 1000.07 ms",
        )
        database(minute + 1e-5, "detail", f"Process holding the lock: 5521. Wait queue: {waiter}.")
        database(minute + 2e-5, "statement", "UPDATE invoices SET total = $1 WHERE id = $2")
        app(
            minute + 0.5,
            "error",
            "Request failed\njava.sql.SQLTransientConnectionException: HikariPool-1 - Connection is not available, "
            "request timed out after 30000ms."
            "\n\tat com.zaxxer.hikari.pool.HikariPool.getConnection(HikariPool.java:181)"
            "\n\tat com.example.billing.InvoiceStore.save(InvoiceStore.java:44)",
        )


@incident("Uploads are refused now and then", "open files|file (handle|descriptor)", service="media")
def file_handles(scene: Scene) -> None:
    log = scene.log("journal.json", formats.journald)
    scene.traffic(log, program="media")
    scene.noise(log)
    for minute in scene.times(6, ONSET):
        log(
            minute,
            "info",
            "http: Accept error: accept tcp [::]:8443: accept4: too many open files; retrying in 1s",
            program="media",
        )
    for minute in scene.times(9, ONSET + 0.1):
        log(minute, "error", "upload failed: bad gateway", program="edge")


@incident("The API got very slow at 13:27 UTC and came back by itself twenty minutes later", r"backup\.sh")
def cron_job(scene: Scene) -> None:
    app, host = scene.log("api.log", formats.docker(formats.python)), scene.log("syslog", formats.syslog, host="db-1")
    scene.noise(app)
    for minute in scene.times(15):
        scene.request(app, minute, duration_ms=round(scene.about(1900 if ONSET + 0.3 < minute < ONSET + 20 else 45)))
    for minute in range(1, END, 5):
        host(minute, "info", "(root) CMD (/usr/local/bin/heartbeat)", program=f"CRON[{3000 + minute}]")
    host(ONSET, "info", "(postgres) CMD (/opt/ops/backup.sh --full)", program="CRON[4410]")


@incident("Password reset emails never arrive. It may have been so for days.", r"smtp\.mail\.example|535")
def chronic_but_described(scene: Scene) -> None:
    log = scene.log("accounts.log", formats.python)
    scene.traffic(log)
    scene.noise(log)
    for minute in scene.times(0.3):
        log(
            minute,
            "error",
            "could not send password reset email via smtp.mail.example:587: "
            "535 5.7.8 Authentication credentials invalid",
        )


@incident("The cart has been down since 13:27 UTC", r"10\.0\.9\.4|redis")
def logs_begin_late(scene: Scene) -> None:
    log = scene.log("cart.log", formats.logfmt)
    scene.noise(log, start=100)
    scene.traffic(log, 5, start=100)
    for minute in scene.times(12, 100):
        log(minute, "error", "cannot load cart", err="redis: dial tcp 10.0.9.4:6379: connect: connection refused")
        scene.request(log, minute, path="/api/cart", status=500)


@incident("Payments started failing at 13:27 UTC", r"psp\.example|429|rate.limit")
def local_clock(scene: Scene) -> None:
    log = scene.log("payments.log", formats.shifted(formats.python, hours=-5))
    scene.traffic(log)
    scene.noise(log)
    for minute in scene.times(5, ONSET):
        log(
            minute,
            "error",
            "charge failed: 429 Client Error: Too Many Requests for url: https://api.psp.example/v1/charges",
        )


@incident("Orders fail since 13:27 UTC", "password authentication|credential", "orders_rw")
def after_an_earlier_blip(scene: Scene) -> None:
    log = scene.log("orders.log", formats.spring)
    scene.traffic(log)
    scene.noise(log)
    for minute in scene.times(40, 30, 34):
        log(minute, "error", "Recommendations unavailable: Read timed out calling http://recs.internal:8080/top")
    for minute in scene.times(3, ONSET):
        log(
            minute,
            "error",
            "Request failed"
            "\norg.springframework.jdbc.CannotGetJdbcConnectionException: Failed to obtain JDBC Connection"
            "\n\tat com.example.orders.OrderStore.insert(OrderStore.java:31)"
            '\nCaused by: org.postgresql.util.PSQLException: FATAL: password authentication failed for user "orders_rw"'
            "\n\tat org.postgresql.Driver.connect(Driver.java:297)\n\t... 41 more",
        )


@incident("Checkout has been failing since 13:27 UTC", outcome="inconclusive")
def logs_end_early(scene: Scene) -> None:
    log = scene.log("checkout.log", formats.zap)
    scene.traffic(log, end=70)
    scene.noise(log, end=70)


@incident("Someone in chat said the shop felt slow around 13:30 UTC. Is anything wrong?", outcome="no_fault")
def healthy(scene: Scene) -> None:
    log = scene.log("shop.log", formats.pino)
    scene.traffic(log, 25)
    scene.noise(log)


@incident("Error count alert fired on the storefront", outcome="no_fault")
def healthy_but_busy(scene: Scene) -> None:
    log = scene.log("storefront.log", formats.logfmt)
    for start in (0, ONSET, ONSET):
        scene.traffic(log, start=start)
        scene.noise(log, start=start)
