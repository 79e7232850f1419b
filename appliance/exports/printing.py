"""What the printable pages share: their templates, their one script and the policy that allows it."""

from base64 import b64encode
from hashlib import sha256

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape

from appliance.exports import wording

# A touch screen in kiosk mode has no other way back.
_SCRIPT = (
    "const [back, paper] = document.querySelectorAll('button'); paper.onclick = () => print(); "
    "back.onclick = () => history.back(); back.hidden = !document.referrer || history.length < 2"
)
POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'; "
    f"script-src 'sha256-{b64encode(sha256(_SCRIPT.encode()).digest()).decode()}'"
)

TEMPLATES = Environment(
    loader=PackageLoader("appliance.exports"),
    autoescape=select_autoescape(disabled_extensions=("md",), default=True),
    undefined=StrictUndefined,
)
TEMPLATES.globals |= {"wording": wording, "script": _SCRIPT}
