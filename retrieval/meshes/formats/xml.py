"""XML that expands no entity and opens no other file or address."""

from typing import Any

import numpy as np
from lxml import etree
from lxml.etree import _Element as Element
from numpy.typing import NDArray

from retrieval.meshes import limits

# huge_tree admits the long lists of numbers in a detailed mesh.
SAFELY = {
    "resolve_entities": False,
    "no_network": True,
    "huge_tree": True,
    "remove_comments": True,
    "remove_pis": True,
}


def parse(data: bytes) -> Element:
    limits.check_limit(element_count(data), limits.MAX_XML_ELEMENTS, "XML elements")
    root = etree.fromstring(data.lstrip(), etree.XMLParser(**SAFELY))
    refuse_entities(root)
    return root


def element_count(data: bytes) -> int:
    return data.count(b"<") - data.count(b"</")


def refuse_entities(element: Element) -> None:
    """Left unexpanded, an entity would silently cut a list of numbers short."""
    declarations = element.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise ValueError("it declares XML entities")


def local_name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def numbers(text: str | None, dtype: type = float) -> NDArray[Any]:
    # numpy reads blank text as the number -1.
    return np.fromstring((text or "").strip(), dtype, sep=" ")
