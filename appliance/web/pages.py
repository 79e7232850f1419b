"""The pages. Each is a template inside the shared shell, filled by its script from the API."""

from collections.abc import Callable
from dataclasses import dataclass

from fastapi import APIRouter
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader


@dataclass(frozen=True)
class Page:
    """`name` is that of its template, and of its folder of script and style under static/."""

    path: str
    name: str
    title: str
    in_navigation: bool = True


PAGES = (
    Page("/live", "live", "Live"),
    Page("/", "bench", "Bench"),
    Page("/history", "history", "History"),
    Page("/culture", "culture", "Culture"),
    Page("/samples/{sample_id:int}", "sample", "Sample", in_navigation=False),
    Page("/fields/{result_id:int}", "review", "Review", in_navigation=False),
)

router = APIRouter(include_in_schema=False)
_templates = Environment(loader=PackageLoader("appliance.web"), autoescape=True)


def _route(page: Page) -> Callable[[], HTMLResponse]:
    return lambda: HTMLResponse(_templates.get_template(f"{page.name}.html").render(page=page, pages=PAGES))


for _page in PAGES:
    router.add_api_route(_page.path, _route(_page))
