"""JSON-RPC with the adapter, one message per line on standard input and output."""

import asyncio
import itertools
import json
import logging
import os
import threading
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json

from dsh_atelier.base.errors import AtelierError, BadInputError, explain

Method = Callable[..., Awaitable[Any]]

log = logging.getLogger(__name__)


class Wire:
    def __init__(self) -> None:
        # The protocol gets descriptors of its own, so that no stray print or child process can spoil it.
        self._input = os.fdopen(os.dup(0), "rb")
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        with open(os.devnull, "rb") as nothing:  # noqa: PTH123
            os.dup2(nothing.fileno(), 0)
        self._hung_up = False
        self._ids = itertools.count(1)
        self._asked: dict[int, asyncio.Future[Any]] = {}
        self._answering: dict[int, asyncio.Task[Any]] = {}

    def notify(self, method: str, **params: Any) -> None:
        self._send({"method": method, "params": params})

    async def request(self, method: str, **params: Any) -> Any:
        if self._hung_up:
            raise _gone()
        number = next(self._ids)
        self._asked[number] = asyncio.get_running_loop().create_future()
        self._send({"id": number, "method": method, "params": params})
        try:
            return await self._asked[number]
        finally:
            del self._asked[number]

    async def serve(self, methods: dict[str, Method]) -> None:
        """Answer until the adapter hangs up, then let unfinished work undo itself."""
        loop = asyncio.get_running_loop()
        ended = asyncio.Event()

        # A thread, because asyncio cannot read an anonymous pipe on Windows.
        def read() -> None:
            for line in self._input:
                loop.call_soon_threadsafe(self._receive, line, methods)
            loop.call_soon_threadsafe(ended.set)

        threading.Thread(target=read, daemon=True).start()
        await ended.wait()
        for task in self._answering.values():
            task.cancel()
        # Work that cannot be cancelled would wait for its answer forever, and we would outlive DSH.
        self._hung_up = True
        for future in self._asked.values():
            if not future.done():
                future.set_exception(_gone())
        await asyncio.gather(*self._answering.values(), return_exceptions=True)

    def _receive(self, line: bytes, methods: dict[str, Method]) -> None:
        match json.loads(line):
            case {"method": "cancel", "params": {"id": number}}:
                if task := self._answering.get(number):
                    task.cancel()
            case {"id": number, "method": method, "params": params}:
                task = asyncio.create_task(_call(methods, method, params))
                task.add_done_callback(lambda done: self._answer(number, done))
                self._answering[number] = task
            case {"id": number} as reply if (future := self._asked.get(number)) and not future.done():
                if "error" in reply:
                    future.set_exception(AtelierError(reply["error"]["message"], reply["error"]["message"]))
                else:
                    future.set_result(reply.get("result"))

    def _answer(self, number: int, task: asyncio.Task[Any]) -> None:
        del self._answering[number]
        try:
            self._send({"id": number, "result": task.result()})
        except asyncio.CancelledError:
            self._fail(number, AtelierError("Cancelled.", "已取消。"))
        except ValidationError as error:
            self._fail(number, _bad_input(error))
        except Exception as error:
            self._fail(number, error)

    def _fail(self, number: int, error: Exception) -> None:
        if not isinstance(error, AtelierError | OSError):
            log.error("A request failed", exc_info=error)
        text = explain(error)
        code = error.status if isinstance(error, AtelierError) else 500
        self._send({"id": number, "error": {"code": code, "message": text.en, "data": text}})

    def _send(self, message: dict[str, Any]) -> None:
        # The first newline ends whatever was printed before the descriptors were ours.
        line = b"\n" + to_json({"jsonrpc": "2.0", **message}) + b"\n"
        try:
            self._output.write(line)
            self._output.flush()
        except OSError:
            log.debug("DSH has gone; the end of our input follows")


async def _call(methods: dict[str, Method], method: str, params: dict[str, Any]) -> Any:
    return await methods[method](**params)


def _gone() -> AtelierError:
    return AtelierError("DSH has stopped.", "DSH 已停止。")


def _bad_input(error: ValidationError) -> BadInputError:
    first = error.errors()[0]
    cause = f"{'.'.join(map(str, first['loc'])) or 'body'}: {first['msg']}"
    return BadInputError(f"Invalid request ({cause}).", f"请求无效（{cause}）。")
