"""Writes an HTML page with its pictures inside."""

import base64
from pathlib import Path

import jinja2

from placewise_core.drafts import replacing


def write_page(path: Path, template: str, **values: object) -> None:
    templates = jinja2.Environment(loader=jinja2.PackageLoader("placewise"), autoescape=True)
    templates.filters["data_url"] = lambda content, kind: (
        f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
    )
    page = templates.get_template(template).render(values)
    with replacing(path) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
