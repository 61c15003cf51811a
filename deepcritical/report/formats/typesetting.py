"""Markdown as Typst. Every word becomes a string literal, so that no text is read as markup."""

import re
from collections.abc import Iterable
from html import unescape
from typing import Any

import mistune

Token = dict[str, Any]

_parse = mistune.create_markdown(renderer="ast", plugins=["table", "strikethrough"])
_TAG = re.compile(r"<(/?)(\w+)")
_ANCHOR = re.compile(r'<a id="(ref-\d+)">')
_STYLES = {"strong": "strong", "emphasis": "emph", "strikethrough": "strike"}
_TAGS = {"b": "strong", "i": "emph", "sup": "super", "sub": "sub", "small": "note"}


def literal(text: str) -> str:
    return '"' + re.sub(r'[\\"\x00-\x1f]', lambda match: f"\\u{{{ord(match.group()):x}}}", text) + '"'


def typeset(markdown: str) -> str:
    tokens = _parse(markdown)
    assert isinstance(tokens, list)
    return _blocks(tokens)


def _blocks(tokens: Iterable[Token]) -> str:
    return "\n\n".join(filter(None, map(_block, tokens)))


def _block(token: Token) -> str:
    children = token.get("children", [])
    match token["type"]:
        case "heading":
            return f"#heading(level: {token['attrs']['level']})[{_inline(children)}]"
        case "paragraph" | "block_text":
            return _paragraph(children)
        case "block_quote":
            return f"#quotation[{_blocks(children)}]"
        case "list":
            items = ", ".join(f"[{_blocks(item['children'])}]" for item in children)
            start = token["attrs"].get("start", 1)
            return f"#enum(start: {start}, {items})" if token["attrs"]["ordered"] else f"#list({items})"
        case "table":
            return _table([children[0]["children"], *(row["children"] for row in children[1]["children"])])
        case "block_code":
            return f"#raw(block: true, {literal(token['raw'].rstrip())})"
        case "block_html":
            return f"#{literal(unescape(re.sub('<[^>]*>', '', token['raw'])).strip())}"
        case "thematic_break":
            return "#line(length: 100%, stroke: 0.4pt)"
    return ""


def _paragraph(tokens: list[Token]) -> str:
    text = _inline(tokens)
    if tokens and (anchor := _ANCHOR.fullmatch(tokens[0].get("raw", ""))):
        return f"#reference[{text}]#label({literal(anchor[1])})"
    return f"#table-caption[{text}]" if re.match(r"Table \w+\.$", _words(tokens[:1])) else text


def _table(rows: list[list[Token]]) -> str:
    aligns = [cell["attrs"].get("align") or "left" for cell in rows[0]]
    arrays = ("".join(f"[{_inline(cell['children'])}], " for cell in row) for row in rows)
    return f"#ruled(({', '.join(aligns)},), {', '.join(f'({cells})' for cells in arrays)})"


def _inline(tokens: list[Token]) -> str:
    parts, unclosed = [], 0
    for token in tokens:
        tag = _TAG.match(token["raw"]) if token["type"] == "inline_html" else None
        if not tag:
            parts.append(_span(token))
        elif tag[2] == "br":
            parts.append("#linebreak()")
        elif tag[2] in _TAGS and (unclosed or not tag[1]):
            parts.append("]" if tag[1] else f"#{_TAGS[tag[2]]}[")
            unclosed += -1 if tag[1] else 1
    return "".join(parts) + "]" * unclosed


def _span(token: Token) -> str:
    content = _inline(token.get("children", []))
    match token["type"]:
        case "text":
            return f"#{literal(unescape(token['raw']))}"
        case "codespan":
            return f"#raw({literal(token['raw'])})"
        case "softbreak":
            return '#" "'
        case "linebreak":
            return "#linebreak()"
        case "link" | "image":
            url = unescape(token["attrs"]["url"])
            if url.startswith("#ref-"):
                return f"#cite-link({literal(url[1:])})[{content}]"
            return f"#link({literal(url)})[{content}]" if url.startswith(("http://", "https://")) else content
        case kind if kind in _STYLES:
            return f"#{_STYLES[kind]}[{content}]"
    return content


def _words(tokens: list[Token]) -> str:
    return "".join(
        token["raw"] if token["type"] == "text" else _words(token.get("children", [])) for token in tokens
    )
