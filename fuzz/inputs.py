"""Malformed inputs: valid inputs with edits, and arbitrary values of a parser's own types."""

import ast
import copy
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

import msgspec
from google.protobuf.descriptor import FieldDescriptor
from hypothesis import settings
from hypothesis import strategies as st
from msgspec import inspect

from conformance.fuzzing.strategies import generate_json_values, texts

_EDGE_VALUES = (
    *(None, True, False, 0, -1, 1, 2**31, 2**63, 2**64, -(2**70), 1.5, 1e308, "", " ", "\ud83c"),
    *("\udf27", "{", "{}", "[]", "null", "x" * 300, "data:,", [], {}, [None], [[]], [{}], [""]),
)
arbitrary_values = st.sampled_from(_EDGE_VALUES) | generate_json_values(exact=True)
positions = st.integers(0, 9999)


def scale_examples(factor):
    """Return settings with the profile's `max_examples` multiplied by `factor`."""
    return settings(max_examples=max(1, round(settings.default.max_examples * factor)))


def _import_modules(package):
    path = Path(import_module(package).__file__)
    files = sorted(path.parent.glob("[a-z]*.py")) if path.name == "__init__.py" else []
    names = [f"{package}.{file.stem}" for file in files if not file.stem.endswith("_pb2")]
    return [import_module(name) for name in (package, *names)]


@cache
def generate_source_strings(package):
    """Return a strategy for the one-word string literals in `package`, which its branches test."""
    trees = (ast.parse(Path(module.__file__).read_bytes()) for module in _import_modules(package))
    values = (
        node.value for tree in trees for node in ast.walk(tree) if isinstance(node, ast.Constant)
    )
    literals = {value for value in values if isinstance(value, str) and len(value.split()) == 1}
    return st.sampled_from(sorted(literals))


@cache
def generate_objects(package):
    """Return a strategy for JSON objects that match a type in `package` or use its literals."""
    literals = generate_source_strings(package)
    structs = [
        value
        for module in _import_modules(package)
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, msgspec.Struct)
        if sys.modules[value.__module__] is module
    ]
    untyped_objects = st.dictionaries(literals, literals | arbitrary_values, max_size=3)
    fallback = arbitrary_values | st.deferred(lambda: generate_objects(package))
    typed_objects = [
        _generate_typed_values(inspect.type_info(struct), literals | texts, fallback, 3)
        for struct in structs
    ]
    return st.one_of(untyped_objects, *typed_objects)


def _generate_typed_values(type_info, strings, fallback, depth):
    def generate_member(member):
        return _generate_typed_values(member, strings, fallback, depth - 1)

    match type_info:
        case inspect.Metadata():
            return _generate_typed_values(type_info.type, strings, fallback, depth)
        case inspect.UnionType():
            return st.one_of(
                [
                    _generate_typed_values(member, strings, fallback, depth)
                    for member in type_info.types
                ]
            )
        case inspect.StructType() if depth:
            tag = {type_info.tag_field: st.just(type_info.tag)} if type_info.tag else {}
            required_fields = {
                field.encode_name: generate_member(field.type)
                for field in type_info.fields
                if field.required
            }
            optional_fields = {
                field.encode_name: generate_member(field.type)
                for field in type_info.fields
                if not field.required
            }
            return st.fixed_dictionaries(tag | required_fields, optional=optional_fields)
        case inspect.CollectionType():
            return st.lists(
                _generate_typed_values(type_info.item_type, strings, fallback, depth), max_size=2
            )
        case inspect.LiteralType():
            return st.sampled_from(type_info.values)
        case inspect.StrType():
            return strings
        case inspect.IntType() | inspect.FloatType():
            return st.sampled_from((0, 1, 2, -1, 2**63 - 1))
        case inspect.BoolType():
            return st.booleans()
        case inspect.NoneType():
            return st.none()
    return fallback


@cache
def generate_messages(descriptor, depth=5):
    """Return a strategy for constructor arguments of the protobuf type `descriptor`."""
    scalars = {
        FieldDescriptor.TYPE_STRING: texts | st.sampled_from(("call_1", "get_weather", '{"a":1}')),
        FieldDescriptor.TYPE_BYTES: st.binary(max_size=8),
        FieldDescriptor.TYPE_BOOL: st.booleans(),
    }
    numbers = st.integers(0, 15) | st.just(2**31 - 1)
    fields = []
    for field in descriptor.fields if depth else ():
        if field.message_type:
            values = generate_messages(field.message_type, depth - 1)
        else:
            values = scalars.get(field.type, numbers)
        is_repeated = isinstance(field.default_value, list)
        fields.append(
            st.tuples(st.just(field.name), st.lists(values, max_size=2) if is_repeated else values)
        )
    return st.lists(st.one_of(fields), min_size=1, max_size=3).map(dict) if fields else st.just({})


def generate_json_edits(package):
    """Return a strategy for `apply_json_edits` edits that use the literals of `package`."""
    literals, objects = generate_source_strings(package), generate_objects(package)
    edit = st.one_of(
        st.tuples(st.just("remove"), positions, st.none()),
        st.tuples(st.just("replace"), positions, arbitrary_values | literals | objects),
        st.tuples(st.just("copy"), positions, positions),
        st.tuples(st.just("add"), positions, objects),
    )
    return st.lists(edit, min_size=1, max_size=3)


def _list_slots(value):
    keys = value if isinstance(value, dict) else range(len(value))
    for key in keys:
        yield value, key
        if isinstance(value[key], dict | list):
            yield from _list_slots(value[key])


def apply_json_edits(document, edits):
    """Return a copy of `document` with `edits` applied, at positions modulo the slot count."""
    document = copy.deepcopy(document)
    for action, position, operand in edits:
        if not (slots := list(_list_slots(document))):
            break
        container, key = slots[position % len(slots)]
        if action == "copy":
            source, name = slots[operand % len(slots)]
            operand = source[name]
        operand = copy.deepcopy(operand)
        if action == "remove":
            del container[key]
        elif action != "add":
            container[key] = operand
        elif isinstance(container, dict):
            container.update(operand)
        else:
            container.insert(key, operand)
    return document


byte_edits = st.lists(st.tuples(positions, st.integers(0, 4), st.binary(max_size=4)), max_size=3)


def apply_byte_edits(data, edits):
    """Return `data` with `edits` applied, at positions modulo its length."""
    for position, length, replacement in edits:
        start = position % (len(data) + 1)
        data = data[:start] + replacement + data[start + length :]
    return data
