"""Derives the OpenAPI document of the HTTP API from the protos, with their comments. `make proto` runs this."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, cast

from google.protobuf.descriptor import Descriptor, FieldDescriptor, MethodDescriptor
from google.protobuf.descriptor_pb2 import DescriptorProto, FileDescriptorProto, FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool

from rushes_services.web.gateway import JSON, JSON_LINES
from rushes_services.web.uploads import UPLOAD_ROUTES, UploadRoute, is_map, query_fields

Schema = dict[str, Any]

SERVICES = (
    *("Library", "Archive", "Search", "SavedSearches", "Exports", "Bins", "Editing", "Enrichment"),
    *("Concepts", "Detectors", "People", "Sounds", "Programmes", "Webhooks", "Live"),
    *("SignIn", "Tokens", "Audit", "Retention"),
)

_PACKAGE = "rushes.v1."
_FILE = {"*/*": {"schema": {"type": "string", "format": "binary"}}}
_TEXT = {"type": "string"}
_SCALARS: dict[int, Schema] = {
    FieldDescriptor.CPPTYPE_BOOL: {"type": "boolean"},
    FieldDescriptor.CPPTYPE_INT32: {"type": "integer", "format": "int32"},
    FieldDescriptor.CPPTYPE_UINT32: {"type": "integer", "minimum": 0},
    FieldDescriptor.CPPTYPE_INT64: {"type": ["string", "integer"], "format": "int64"},
    FieldDescriptor.CPPTYPE_UINT64: {"type": ["string", "integer"], "format": "uint64"},
    FieldDescriptor.CPPTYPE_FLOAT: {"type": "number", "format": "float"},
    FieldDescriptor.CPPTYPE_DOUBLE: {"type": "number", "format": "double"},
    FieldDescriptor.CPPTYPE_STRING: _TEXT,
}
_WELL_KNOWN: dict[str, Schema] = {
    "google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
    "google.protobuf.FieldMask": _TEXT,
}
_MEDIA = {
    "/media/keyframes/{name}": "A keyframe, as JPEG.",
    "/media/videos/{video}": "What a browser can play of a video. It takes a Range.",
    "/media/videos/{video}/sound/{track}": "One of the further sound tracks in a video's Playback. It takes a Range.",
    "/media/videos/{video}/pieces/{piece}": "A few seconds of a recording, as Live's GetPreview returns them.",
    "/media/videos/{video}/{time}": "The keyframe nearest to a time in seconds, as JPEG.",
}
_ERROR = {
    "type": "object",
    "required": ["reason", "message"],
    "properties": {"reason": _TEXT, "message": _TEXT, "appMessage": _TEXT},
}


class Document:
    def __init__(self, files: FileDescriptorSet) -> None:
        self._pool = DescriptorPool()
        self._comments: dict[str, str] = {}
        self._schemas: dict[str, Schema] = {"Error": _ERROR}
        for file in files.file:
            self._pool.Add(file)
            self._comments.update(_comments(file))

    def build(self) -> Schema:
        services = [self._pool.FindServiceByName(_PACKAGE + name) for name in SERVICES]
        methods = [method for service in services for method in service.methods if not method.client_streaming]
        paths = {f"/api/{_call_name(method)}": {"post": self._call(method)} for method in methods}
        paths |= {route.path: {"post": self._upload(route)} for route in UPLOAD_ROUTES}
        paths |= {path: {"get": _media(path, text)} for path, text in _MEDIA.items()}
        event = self._reference(self._pool.FindMessageTypeByName(f"{_PACKAGE}WebhookEvent"))
        return {
            "openapi": "3.1.0",
            "info": {
                "title": "Rushes",
                "version": "v1",
                "description": "Messages are in protobuf's JSON form, which leaves out a field that has its default.",
            },
            "security": [{"token": []}],
            "tags": [{"name": service.name} | self._about(service.full_name) for service in services],
            "paths": paths,
            "webhooks": {"event": {"post": _webhook(event)}},
            "components": {
                "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
                "schemas": dict(sorted(self._schemas.items())),
            },
        }

    def _call(self, method: MethodDescriptor) -> Schema:
        answer = self._reference(method.output_type)
        content: Schema = {JSON: {"schema": answer}}
        if _call_name(method) == "Exports/Export":
            content = _FILE
        elif method.server_streaming:
            line = {"type": "object", "properties": {"result": answer, "error": _named("Error")}}
            content = {JSON_LINES: {"schema": line}}
        return self._operation(method, {JSON: {"schema": self._reference(method.input_type)}}, content)

    def _upload(self, route: UploadRoute) -> Schema:
        method = self._pool.FindMethodByName(_PACKAGE + route.call.replace("/", "."))
        first = method.input_type
        header = cast(Descriptor, first.fields_by_name[route.header].message_type) if route.header else first
        parameters = [
            {"name": f"{name}.KEY" if is_map(field) else name, "in": "query"}
            | {"schema": _TEXT if is_map(field) else self._value(field)}
            | self._about(field.full_name)
            for name, field in query_fields(header).items()
            if name != "size_bytes"  # which is the Content-Length
        ]
        answer = {JSON: {"schema": self._reference(method.output_type)}}
        operation = self._operation(method, _FILE, answer)
        operation["responses"]["200"]["description"] = f"It is JSON if the request has `Accept: {JSON}`."
        return operation | {"parameters": parameters}

    def _operation(self, method: MethodDescriptor, request: Schema, answer: Schema) -> Schema:
        return self._about(method.full_name) | {
            "operationId": _call_name(method).replace("/", "_"),
            "tags": [method.containing_service.name],
            "requestBody": {"required": True, "content": request},
            "responses": _responses(answer),
        }

    def _reference(self, message: Descriptor) -> Schema:
        """Return a reference to a message's schema, which is added to the document if it is not there yet."""
        if message.full_name in _WELL_KNOWN:
            return _WELL_KNOWN[message.full_name]
        name = message.full_name.removeprefix(_PACKAGE)
        if name not in self._schemas:
            schema = self._schemas[name] = {"type": "object"} | self._about(message.full_name)
            schema["properties"] = {field.json_name: self._field(field) for field in message.fields}
        return _named(name)

    def _field(self, field: FieldDescriptor) -> Schema:
        schema: Schema
        if field.message_type and is_map(field):
            schema = {"type": "object", "additionalProperties": self._value(field.message_type.fields_by_name["value"])}
        else:
            schema = {"type": "array", "items": self._value(field)} if field.is_repeated else self._value(field)
        return schema | self._about(field.full_name)

    def _value(self, field: FieldDescriptor) -> Schema:
        if field.message_type:
            return self._reference(field.message_type)
        if field.enum_type:
            return {"type": "string", "enum": [value.name for value in field.enum_type.values]}
        if field.type == field.TYPE_BYTES:
            return {"type": "string", "contentEncoding": "base64"}
        return _SCALARS[field.cpp_type]

    def _about(self, full_name: str) -> Schema:
        return {"description": self._comments[full_name]} if self._comments.get(full_name) else {}


def _comments(file: FileDescriptorProto) -> Iterator[tuple[str, str]]:
    """Yield the comment of each service, call, message and field, with its full name."""
    by_path = {tuple(place.path): " ".join(place.leading_comments.split()) for place in file.source_code_info.location}

    def of_message(message: DescriptorProto, name: str, path: tuple[int, ...]) -> Iterator[tuple[str, str]]:
        yield name, by_path.get(path, "")
        for index, field in enumerate(message.field):
            yield f"{name}.{field.name}", by_path.get((*path, message.FIELD_FIELD_NUMBER, index), "")
        for index, inner in enumerate(message.nested_type):
            yield from of_message(inner, f"{name}.{inner.name}", (*path, message.NESTED_TYPE_FIELD_NUMBER, index))

    for index, message in enumerate(file.message_type):
        yield from of_message(message, f"{file.package}.{message.name}", (file.MESSAGE_TYPE_FIELD_NUMBER, index))
    for index, service in enumerate(file.service):
        name, path = f"{file.package}.{service.name}", (file.SERVICE_FIELD_NUMBER, index)
        yield name, by_path.get(path, "")
        for number, method in enumerate(service.method):
            yield f"{name}.{method.name}", by_path.get((*path, service.METHOD_FIELD_NUMBER, number), "")


def _call_name(method: MethodDescriptor) -> str:
    return f"{method.containing_service.name}/{method.name}"


def _named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def _responses(content: Schema) -> Schema:
    refusal = {"description": "A refusal or a failure.", "content": {JSON: {"schema": _named("Error")}}}
    return {"200": {"description": "The answer.", "content": content}, "default": refusal}


def _media(path: str, description: str) -> Schema:
    names = [part.strip("{}") for part in path.split("/") if part.startswith("{")]
    parameters = [{"name": name, "in": "path", "required": True, "schema": _TEXT} for name in names]
    return {"description": description, "parameters": parameters, "responses": _responses(_FILE)}


def _webhook(event: Schema) -> Schema:
    names = ("webhook-id", "webhook-timestamp", "webhook-signature")
    return {
        "description": "What Rushes sends to each address in the setting `webhooks`, signed as in Standard Webhooks.",
        "security": [],
        "parameters": [{"name": name, "in": "header", "required": True, "schema": _TEXT} for name in names],
        "requestBody": {"required": True, "content": {JSON: {"schema": event}}},
        "responses": {"2XX": {"description": "It was taken. After any other answer it is sent again."}},
    }


if __name__ == "__main__":
    print(json.dumps(Document(FileDescriptorSet.FromString(Path(sys.argv[1]).read_bytes())).build(), indent=1))
