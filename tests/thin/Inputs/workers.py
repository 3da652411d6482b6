"""Runs a command while an ssh server of its own listens on loopback, with throw-away keys.

usage: workers.py COMMAND...

`./ssh HOST` reaches the server under any name. Each HOST works in workers/HOST, and the link's own
directory has no part in it. The script workers/HOST.sh, if there is one, runs first.
"""

import getpass
import os
import shlex
import socket
import subprocess
import sys
import threading
from pathlib import Path

here = Path.cwd()
keys = here / "keys"


def configure(port: int) -> None:
    if not keys.exists():
        keys.mkdir()
        for name in ("host", "user"):
            subprocess.run(["ssh-keygen", "-qted25519", "-N", "", "-f", keys / name], check=True)
    (keys / "known").write_text("worker " + (keys / "host.pub").read_text())
    (keys / "enter").write_text(
        f'cd {shlex.quote(str(here))}/workers/"$WORKER" || exit 255\n'
        'export HOME="$PWD"\n'
        '[ ! -e "../$WORKER.sh" ] || . "../$WORKER.sh"\n'
        'exec sh -c "$SSH_ORIGINAL_COMMAND"\n'
    )
    (keys / "server").write_text(
        f'HostKey "{keys}/host"\nAuthorizedKeysFile "{keys}/user.pub"\nStrictModes no\n'
        f"AllowUsers {getpass.getuser()}\nAuthenticationMethods publickey\nDisableForwarding yes\n"
        f'AcceptEnv WORKER\nForceCommand sh "{keys}/enter"\n'
    )
    (keys / "client").write_text(
        f'HostName 127.0.0.1\nPort {port}\nHostKeyAlias worker\nIdentityFile "{keys}/user"\n'
        f'IdentitiesOnly yes\nIdentityAgent none\nUserKnownHostsFile "{keys}/known"\n'
        "BatchMode yes\nKexAlgorithms curve25519-sha256\n"
        + "".join(f"Host {path.name}\nSetEnv WORKER={path.name}\n"
                  for path in (here / "workers").iterdir() if path.is_dir())
    )
    (here / "ssh").write_text(f'#!/bin/sh\nexec ssh -F {shlex.quote(str(keys))}/client "$@"\n')
    (here / "ssh").chmod(0o755)


def serve(listener: socket.socket) -> None:
    """One sshd for each connection, as under inetd, so that none outlives the test."""
    while True:
        with listener.accept()[0] as connection:
            subprocess.Popen(["/usr/sbin/sshd", "-i", "-f", keys / "server", "-E", keys / "log"],
                             stdin=connection.fileno(), stdout=connection.fileno())


if os.geteuid() == 0:  # sshd then wants this empty directory, which its service would make
    os.makedirs("/run/sshd", exist_ok=True)
server = socket.create_server(("127.0.0.1", 0))
configure(server.getsockname()[1])
threading.Thread(target=serve, args=[server], daemon=True).start()
sys.exit(subprocess.run(sys.argv[1:]).returncode)
