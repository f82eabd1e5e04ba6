"""Word's markup that Mammoth would drop in silence, rewritten as markup that it reads."""

from typing import Any

from lxml import etree  # type: ignore[import-untyped]

_MAX_COLUMNS = 63  # Word's own limit
_FORMULA_SIGNS = {"den": "/", "sup": "^", "sub": "_", "rad": "√"}


def readable(part: bytes) -> bytes:
    root = etree.fromstring(part, etree.XMLParser(resolve_entities=False, huge_tree=True))
    w = f"{{{etree.QName(root).namespace}}}"

    def run(text: str) -> Any:
        made = etree.Element(f"{w}r")
        etree.SubElement(made, f"{w}t").text = text
        return made

    def number(element: Any, name: str) -> int:
        found = element.find(f"{w}{name}")
        return 0 if found is None else int(found.get(f"{w}val", 0))

    def every(*names: str) -> list[Any]:
        return list(root.iter(*(f"{w}{name}" for name in names)))

    etree.strip_elements(root, f"{w}rt", f"{w}rubyPr", f"{w}vMerge")
    wrappers = ("fldSimple", "moveTo", "dir", "bdo", "ruby", "rubyBase")
    etree.strip_tags(root, *(f"{w}{name}" for name in wrappers))
    for element in every("cr", "ptab", "br"):
        element.tag = f"{w}br"
        element.attrib.clear()
    for element in every("dstrike"):
        element.tag = f"{w}strike"
    for hidden in every("vanish"):
        if hidden.get(f"{w}val") not in ("0", "false"):
            for text in hidden.getparent().getparent().findall(f"{w}t"):
                text.text = f"[hidden: {text.text or ''}]"
    for choices in every("ddList"):
        entries = [one.get(f"{w}val", "") for one in choices.findall(f"{w}listEntry")]
        chosen = "".join(entries[number(choices, "result") :][:1])
        next(choices.iterancestors(f"{w}r")).addprevious(run(chosen))
    for formula in list(root.iter("{*}oMath")):
        formula.addprevious(run(_in_one_line(formula)))
    etree.strip_tags(root, "{*}oMathPara")
    for embedded in every("altChunk"):
        embedded.clear()
        embedded.tag = f"{w}p"
        embedded.append(run("[An embedded part cannot be read. Ask for a PDF.]"))
    # A merged cell is followed by empty ones, so that the rest stay in their columns.
    for properties in every("tcPr"):
        for _ in range(1, min(number(properties, "gridSpan"), _MAX_COLUMNS)):
            properties.getparent().addnext(etree.Element(f"{w}tc"))
    return bytes(etree.tostring(root))


def _in_one_line(element: Any) -> str:
    name = etree.QName(element).localname
    if name == "t":
        return element.text or ""
    text = "".join(map(_in_one_line, element.iterchildren("*")))
    is_group = name in (*_FORMULA_SIGNS, "num") and not text.isalnum()
    return _FORMULA_SIGNS.get(name, "") + (f"({text})" if is_group or name == "d" else text)
