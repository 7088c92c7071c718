"""A client's settings at work: the model that a request gets, and the service that it goes to."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..dialects.shapes import Json
from ..errors import ConfigError
from ..recordings.calls import EMBEDDINGS, Model, Request
from .http.endpoint import CHAT_PATH, EMBEDDINGS_PATH, Endpoint, Options
from .settings import setting

__tracebackhide__ = True


@dataclass(repr=False)
class Connection:
    options: Options
    model: str | None
    is_default_judge: bool = False
    is_for_embeddings: bool = False  # so its key and headers go wherever embeddings do
    _endpoints: dict[str, Endpoint] = field(default_factory=dict)

    def request(self, kind: str, body: Json) -> Request:
        """The request with this body, and with the default model unless the body names one."""
        model = Model(body["model"]) if body.get("model") else self.default_model(kind)
        whole = {"model": None, **body}
        return Request(kind, whole, model, streams=bool(body.get("stream"))).with_model(model.name)

    def default_model(self, kind: str) -> Model:
        if kind == EMBEDDINGS:
            if self.options.base_url and self.model:
                return Model(self.model)
            return self._named_by("DSH_EMBED_MODEL", otherwise=self.model)
        usual = self.model or setting("DSH_MODEL")
        if self.is_default_judge:
            return self._named_by("DSH_JUDGE_MODEL", otherwise=usual)
        return Model(usual, is_default=not self.model, must_match=bool(usual))

    def _named_by(self, variable: str, otherwise: str | None) -> Model:
        """If the variable is unset, it may still have been set when the call was recorded."""
        if name := setting(variable):
            return Model(name, is_default=name != self.model)
        return Model(otherwise, is_default=True, must_match=False)

    def locate(self, request: Request) -> Endpoint:
        route = EMBEDDINGS_PATH if request.kind == EMBEDDINGS else CHAT_PATH
        if route not in self._endpoints:
            self._endpoints[route] = Endpoint(self._options_for(route), route)
        found = self._endpoints[route]
        if not request.model.name:
            raise ConfigError(f"no model is set: set {found.variables}MODEL, or pass model=")
        return found

    def _options_for(self, route: str) -> Options:
        """The chat service's credentials do not go to another one that serves embeddings."""
        if route == CHAT_PATH or self.is_for_embeddings or self.options.base_url:
            return self.options
        is_apart = setting("DSH_EMBED_BASE_URL") not in (None, setting("DSH_BASE_URL"))
        return self.options._replace(api_key=None, headers={}) if is_apart else self.options
