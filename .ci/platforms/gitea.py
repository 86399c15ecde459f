"""A throw-away Gitea on loopback, behind a private certificate authority."""

import contextlib
import json
import os
import pwd
import shutil
import socket
import ssl
import subprocess
import time
import urllib.request
from typing import Any

from fixtures import Case, write

SETTINGS = """\
RUN_USER = {user}
WORK_PATH = {home}
[server]
PROTOCOL = https
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = https://127.0.0.1:{port}/
CERT_FILE = {home}/server.pem
KEY_FILE = {home}/server.key
DISABLE_SSH = true
OFFLINE_MODE = true
[security]
INSTALL_LOCK = true
[database]
DB_TYPE = sqlite3
[picture]
DISABLE_GRAVATAR = true
[cron.update_checker]
ENABLED = false
[mailer]
ENABLED = false
[actions]
ENABLED = false
[mirror]
ENABLED = false
"""


class Gitea:
    """Its one user, `studio`, owns the empty public repository `game`."""

    def __init__(self, case: Case) -> None:
        self.home = case.top / "gitea"
        self.home.mkdir()
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        self.url = f"https://127.0.0.1:{port}"
        self.authority = self.home / "authority.pem"
        self.make_certificates()

        # Gitea is not meant to run as root.
        user = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        write(self.home / "app.ini", SETTINGS.format(user=user.pw_name, home=self.home, port=port))
        case.top.chmod(0o755)
        for path in [self.home, *self.home.iterdir()]:
            os.chown(path, user.pw_uid, user.pw_gid)
        env = {"PATH": case.env["PATH"], "HOME": str(self.home), "USER": user.pw_name}
        how: dict[str, Any] = {"cwd": self.home, "env": env, "user": user.pw_uid, "text": True}
        gitea = [str(shutil.which("gitea")), "--config", str(self.home / "app.ini")]

        def run(arguments: str) -> str:
            return str(subprocess.check_output([*gitea, *arguments.split()], **how)).strip()

        run("migrate")
        run("admin user create --username studio --random-password --email studio@example.invalid --admin")
        self.token = run("admin user generate-access-token --username studio --scopes all --raw")
        self.remote = f"https://studio:{self.token}@127.0.0.1:{port}/studio/game.git"
        server = subprocess.Popen([*gitea, "web"], stdout=subprocess.DEVNULL, **how)
        case.addCleanup(server.wait)
        case.addCleanup(server.kill)
        self.call_when_ready("/version")
        self.call("/user/repos", {"name": "game", "default_branch": "main"})

    def make_certificates(self) -> None:
        new = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1"
        signed = "-CA authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE"
        for details in [
            "-subj /CN=authority -keyout authority.key -out authority.pem -addext keyUsage=keyCertSign",
            f"-subj /CN=server -keyout server.key -out server.pem {signed} -addext subjectAltName=IP:127.0.0.1",
        ]:
            subprocess.run(f"{new} {details}".split(), cwd=self.home, check=True, capture_output=True)

    def call_when_ready(self, route: str, fields: dict[str, str] | None = None) -> Any:
        """Gitea takes a moment to start, and to notice a pushed branch."""
        for _ in range(300):
            with contextlib.suppress(OSError):
                return self.call(route, fields)
            time.sleep(0.2)
        return self.call(route, fields)

    def call(self, route: str, fields: dict[str, str] | None = None) -> Any:
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        body = json.dumps(fields).encode() if fields else None
        request = urllib.request.Request(f"{self.url}/api/v1{route}", body, headers)
        trusting = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=self.authority))
        with urllib.request.build_opener(trusting, urllib.request.ProxyHandler({})).open(request) as answer:
            return json.load(answer)
