"""An S3 server on this machine's loopback, for the slow tests."""

import json
import secrets
import shutil
import socket
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import pytest

from tests.installed import eventually

LISTENERS = [
    f"-{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")
]


@contextmanager
def running(folder):
    """Yield the variables that point Eaves to an empty bucket."""
    if not (weed := shutil.which("weed")):
        pytest.skip("needs SeaweedFS: docs/machines.md says how to get it")
    keys = {"accessKey": secrets.token_hex(8), "secretKey": secrets.token_hex(16)}
    user = {"name": "eaves", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    with ExitStack() as stack:
        free = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in LISTENERS]
        ports = [each.getsockname()[1] for each in free]
    command = [
        *(weed, "server", "-ip=127.0.0.1", "-dir=.", "-s3", "-s3.config=users.json"),
        *("-s3.port.iceberg=0", "-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"),
        *("-master.telemetry=false", "-master.volumeSizeLimitMB=256", "-volume.max=32"),
        *("-master.raftHashicorp", *map("{}={}".format, LISTENERS, ports, strict=True)),
    ]
    variables = {
        "EAVES_S3_URL": "s3://eaves/a town",
        "EAVES_S3_ENDPOINT": f"http://127.0.0.1:{ports[0]}",
        "EAVES_S3_ACCESS_KEY": keys["accessKey"],
        "EAVES_S3_SECRET_KEY": keys["secretKey"],
        "AWS_EC2_METADATA_DISABLED": "true",
    }
    with (
        pytest.MonkeyPatch.context() as patch,
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stderr=log, stdout=log) as server,
    ):
        try:
            patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
            eventually(lambda: _make_bucket(variables))
            yield variables
        finally:
            server.kill()


def bucket(variables):
    import boto3

    return boto3.resource(
        "s3",
        endpoint_url=variables["EAVES_S3_ENDPOINT"],
        aws_access_key_id=variables["EAVES_S3_ACCESS_KEY"],
        aws_secret_access_key=variables["EAVES_S3_SECRET_KEY"],
    ).Bucket("eaves")


def _make_bucket(variables):
    from botocore.exceptions import BotoCoreError, ClientError

    with suppress(BotoCoreError, ClientError):
        return bucket(variables).create()
