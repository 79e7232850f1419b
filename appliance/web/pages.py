"""The pages. Each is a template inside the shared shell, filled by its script from the API."""

from collections.abc import Callable
from dataclasses import dataclass

from fastapi import APIRouter, Request
from fastapi.responses import HTMLResponse, RedirectResponse, Response
from jinja2 import Environment, PackageLoader

from appliance.web.access.gate import current_login
from appliance.web.api.common import TheStation
from appliance.web.slide_assays import slide_assays


@dataclass(frozen=True)
class Page:
    """`name` is that of its template, and of its folder of script and style under static/."""

    path: str
    name: str
    title: str
    in_navigation: bool = True
    needs_controls: bool = False


PAGES = (
    Page("/live", "live", "Live"),
    Page("/", "bench", "Bench"),
    Page("/slides", "slides", "Slides", needs_controls=True),
    Page("/history", "history", "History"),
    Page("/culture", "culture", "Culture"),
    Page("/models", "models", "Models"),
    Page("/health", "health", "Health"),
    Page("/validation", "validation", "Validation", in_navigation=False),
    Page("/samples/{sample_id:int}", "sample", "Sample", in_navigation=False),
    Page("/slides/{slide_id:int}", "slide", "Slide", in_navigation=False),
    Page("/fields/{result_id:int}", "review", "Review", in_navigation=False),
    Page("/staging/samples/{sample_id:int}", "staging", "Staging", in_navigation=False),
    Page("/staging/fields/{result_id:int}", "staging", "Staging", in_navigation=False),
)

router = APIRouter(include_in_schema=False)
_templates = Environment(loader=PackageLoader("appliance.web"), autoescape=True)


def _route(page: Page) -> Callable[..., HTMLResponse]:
    def show(station: TheStation) -> HTMLResponse:
        pages = [each for each in PAGES if not each.needs_controls or slide_assays(station.bench)]
        template = _templates.get_template(f"{page.name}.html")
        return HTMLResponse(template.render(page=page, pages=pages, login=current_login.get()))

    return show


@router.get("/login")
async def login(request: Request) -> Response:
    if not request.app.state.logins.are_required():
        return RedirectResponse("/", 303)
    return HTMLResponse(_templates.get_template("login.html").render())


for _page in PAGES:
    router.add_api_route(_page.path, _route(_page))
