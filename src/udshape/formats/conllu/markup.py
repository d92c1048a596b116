"""The XML tags that a vertical file has on lines of their own: `<doc>`, `<s>`, `<g/>`."""

import html
import re

# A tidy line that starts so ends the sentence before it, and holds comments on the next one.
OPENING = "#\x02"

_TAG = re.compile(r"<(/?)([A-Za-z][\w:.-]*|\?xml)((?:\s[^\t]*?)?)(/?)>")
_ATTRIBUTE = re.compile(r"""\s([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+))""")
_SENTENCES, _PARAGRAPHS, _DOCUMENTS = ("s", "sentence"), ("p",), ("doc", "document", "text")


def tidy_tag(line: str) -> str | None:
    """As a blank line, an opening or a comment that says nothing. None if it is no tag."""
    if not (found := _TAG.fullmatch(line)):
        return None
    closes, name, rest, is_empty = found.groups()
    if is_empty or name.lower() not in _SENTENCES + _PARAGRAPHS + _DOCUMENTS:
        return "#"
    if closes:
        return ""
    said = {key: html.unescape("".join(value)) for key, *value in _ATTRIBUTE.findall(rest)}
    if name.lower() in _DOCUMENTS:
        said["newdoc"] = said.pop("id", "")
    elif name.lower() in _PARAGRAPHS:
        said["newpar"] = said.pop("id", "")
    elif "id" in said:
        said["sent_id"] = said.pop("id")
    return OPENING + OPENING.join(f"{key} = {' '.join(text.split())}" for key, text in said.items())
