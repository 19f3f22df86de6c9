"""What the readers of XML share."""

import re
from xml.etree.ElementTree import Element, ParseError

from curator.errors import CuratorError, naming
from curator.exchange.lines import has_decimal_commas, parse_number
from curator.exchange.readers.reader import FileHead

_DECLARATION = re.compile(r"^\s*<\?xml.*?\?>", re.DOTALL)
_COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.DOTALL)
_START_TAG = re.compile(r"<(?:\w+:)?(\w+)[\s>/]")


def tags_in(head: FileHead) -> list[str]:
    """List the tags with which a file begins, the root's first. A file that is not XML has none."""
    if not head.text.lstrip().startswith("<"):
        return []
    return _START_TAG.findall(_COMMENT.sub("", head.text).lower())


def parse_xml(text: str) -> Element:
    """Parse XML, with tags in lower case and without namespaces.

    The text is decoded already, so the encoding that it declares no longer applies.
    """
    from defusedxml import DefusedXmlException, ElementTree

    try:
        root = ElementTree.fromstring(_DECLARATION.sub("", text))
    except ParseError as error:
        raise CuratorError(f"this is not valid XML: {error}.") from error
    except DefusedXmlException as error:
        raise CuratorError("the XML declares entities, which Curator does not expand.") from error
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2].lower()
    return root


def text_at(element: Element, path: str) -> str:
    """Return the text of the first element at a path, or nothing if there is none."""
    return (element.findtext(path) or "").strip()


def is_yes(text: str | None) -> bool:
    """Whether a flag is set, however it is spelt."""
    return (text or "").strip().lower() in ("1", "1.0", "true", "yes")


def read_numbers(element: Element, *attributes: str) -> list[float]:
    """Parse some of an element's attributes as numbers, or refuse one by name."""
    words = [element.get(attribute, "").strip() for attribute in attributes]
    commas = has_decimal_commas(words)
    numbers = []
    for attribute, word in zip(attributes, words, strict=True):
        with naming(f"“{attribute}” of a “{element.tag}”"):
            numbers.append(parse_number(word, commas))
    return numbers


def stated_size(image: Element) -> tuple[float, float] | None:
    """Read the size that an element states in its attributes."""
    if not (image.get("width") and image.get("height")):
        return None
    width, height = read_numbers(image, "width", "height")
    return width, height
