"""urllib3's connection pools, which carry requests and boto3."""

from __future__ import annotations

from functools import partial
from typing import Any

from ..llm.bodies import AS_RECORDED, HttpReply, RecordedFault
from ..recordings.calls import BROKEN, UNREACHABLE
from ..trace.patches import Patches
from . import http_client, traffic
from .messages import Request, as_text, joined_url
from .tap import Tap


def hook(urllib3: Any, patches: Patches) -> None:
    patches.wrap(urllib3.HTTPConnectionPool, "urlopen", partial(_hooked, urllib3))


def _hooked(urllib3: Any, send: Any) -> Any:
    def urlopen(
        self: Any,
        method: str,
        url: str,
        body: Any = None,
        headers: Any = None,
        *args: Any,
        **options: Any,
    ) -> Any:
        outcome = None
        if traffic.is_watching():
            address = joined_url(self.scheme, self.host, self.port, url)
            fields = as_text((self.headers if headers is None else headers).items())
            request, body = http_client.with_body(Request(method.upper(), address, fields), body)
            outcome = http_client.intercept(self.ConnectionCls, request)
        if outcome is None:
            return send(self, method, url, body, headers, *args, **options)
        if isinstance(outcome, HttpReply):
            return _local_response(urllib3, outcome, url, options)
        with outcome.sending():
            if outcome.fault:
                response = _acted_out(urllib3, self, outcome.fault, url, options)
            else:
                response = send(self, method, url, body, headers, *args, **options)
        _tap_response(response, outcome, options)
        return response

    return urlopen


def _acted_out(
    urllib3: Any, pool: Any, fault: RecordedFault, url: str, options: dict[str, Any]
) -> Any:
    if fault.reply:
        return _local_response(urllib3, fault.reply, url, options, fault.is_unfinished)
    if fault.ending == UNREACHABLE:
        error = urllib3.exceptions.NewConnectionError(None, AS_RECORDED)
        retries = options.get("retries")
        is_bare = getattr(retries, "total", retries) is False  # as boto3 asks for it
        raise error if is_bare else urllib3.exceptions.MaxRetryError(pool, url, error)
    if fault.ending == BROKEN:
        raise urllib3.exceptions.ProtocolError(AS_RECORDED)
    raise urllib3.exceptions.ReadTimeoutError(pool, url, "Read timed out.")


def _local_response(
    urllib3: Any, reply: HttpReply, url: str, options: dict[str, Any], is_unfinished: bool = False
) -> Any:
    source = http_client.local_response(reply, is_unfinished)
    return urllib3.HTTPResponse(
        body=source,
        headers=source.getheaders(),
        status=source.status,
        version=source.version,
        reason=source.reason,
        preload_content=options.get("preload_content", True),
        original_response=source,
        request_url=url,
    )


def _tap_response(response: Any, tap: Tap, options: dict[str, Any]) -> None:
    source = getattr(response, "_original_response", None) or response
    if source is response or not options.get("preload_content", True):
        http_client.tap_response(source, tap)
        return
    # The body has been read already.
    is_decoded = options.get("decode_content", True)
    tap.begin(response.status, list(response.headers.items()), is_decoded=is_decoded)
    tap.add(response.data)
    tap.finish(is_whole=True)
