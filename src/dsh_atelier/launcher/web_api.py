"""Calls to a running DSH's own web API."""

import json
import ssl
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from urllib.parse import urlsplit

from dsh_atelier.base.errors import AtelierError
from dsh_atelier.launcher.instance import Instance


def add_workspace(instance: Instance, folder: Path) -> None:
    try:
        result = _call(instance, "workspace/create", {"request": {"path": str(folder)}})
        reason = None if result["ok"] else result["error"]
    except (OSError, HTTPException, ValueError) as error:
        reason = error
    if reason:
        raise AtelierError(
            f"Could not add {folder} as a workspace: {reason}", f"无法将 {folder} 添加为工作区：{reason}"
        )


def _call(instance: Instance, method: str, arguments: object) -> dict[str, object]:
    url = urlsplit(instance.url)
    if url.scheme == "https":
        trust = ssl.create_default_context()
        if instance.certificate:
            trust.load_verify_locations(instance.certificate)
        connection: HTTPConnection = HTTPSConnection(url.netloc, timeout=30, context=trust)
    else:
        connection = HTTPConnection(url.netloc, timeout=30)
    try:
        connection.request("GET", f"{url.path}?{url.query}")
        login = connection.getresponse()
        login.read()
        cookie = login.getheader("set-cookie", "").partition(";")[0]
        body = {"type": "client-request", "rpcId": "launch", "method": method, "payload": {"args": arguments}}
        headers = {"cookie": cookie, "content-type": "application/json"}
        connection.request("POST", f"{url.path}api/{method}", json.dumps(body), headers)
        response = connection.getresponse()
        if response.status != 200:
            raise HTTPException(f"HTTP {response.status}")
        result: dict[str, object] = json.load(response)["result"]
        return result
    finally:
        connection.close()
