"""The standard library's `urllib.request`."""

from __future__ import annotations

import socket
from typing import Any
from urllib.error import URLError

from ..llm.bodies import AS_RECORDED, HttpReply, RecordedFault
from ..recordings.calls import BROKEN, UNREACHABLE
from ..trace.patches import Patches
from . import http_client, traffic
from .messages import Request, as_text


def hook(urllib_request: Any, patches: Patches) -> None:
    patches.wrap(urllib_request.AbstractHTTPHandler, "do_open", _hooked)


def _hooked(send: Any) -> Any:
    def do_open(self: Any, http_class: Any, req: Any, **options: Any) -> Any:
        outcome = None
        if traffic.is_watching():
            outcome = http_client.intercept(http_class, _plain(req))
        if outcome is None:
            return send(self, http_class, req, **options)
        if isinstance(outcome, HttpReply):
            return _local_response(req, outcome)
        with outcome.sending():
            if outcome.fault:
                response = _acted_out(req, outcome.fault)
            else:
                response = send(self, http_class, req, **options)
        http_client.tap_response(response, outcome)
        return response

    return do_open


def _local_response(req: Any, reply: HttpReply, is_unfinished: bool = False) -> Any:
    response = http_client.local_response(reply, is_unfinished)
    response.url, response.msg = req.full_url, response.reason  # as `do_open` sets them
    return response


def _acted_out(req: Any, fault: RecordedFault) -> Any:
    if fault.reply:
        return _local_response(req, fault.reply, fault.is_unfinished)
    if fault.ending == UNREACHABLE:
        raise URLError(ConnectionRefusedError(AS_RECORDED))
    if fault.ending == BROKEN:
        raise ConnectionResetError(AS_RECORDED)
    raise socket.timeout("timed out")


def _plain(req: Any) -> Request:
    request = Request(req.get_method().upper(), req.full_url, as_text(req.header_items()))
    request, to_send = http_client.with_body(request, req.data)
    if to_send is not req.data:
        length = req.get_header("Content-length")
        req.data = to_send  # which drops that header
        if length is not None:
            req.add_unredirected_header("Content-length", length)
    return request
