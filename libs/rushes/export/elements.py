"""Builds XML documents."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring


def add(parent: Element, tag: str, text: object = None, /, **attributes: object) -> Element:
    """Add an element with some text and attributes. An attribute that is None or empty is left out."""
    given = {name: str(value) for name, value in attributes.items() if value not in (None, "")}
    element = SubElement(parent, tag, given)
    element.text = None if text is None else str(text)
    return element


def document(root: Element, *, doctype: bool = False) -> bytes:
    indent(root, "\t")
    declared = f"<!DOCTYPE {root.tag}>\n" if doctype else ""
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{declared}{tostring(root, "unicode")}\n'.encode()
