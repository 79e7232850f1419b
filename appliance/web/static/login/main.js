// Logs in, and goes on to the page that was asked for. It imports nothing: the other scripts are behind the login.

const form = document.querySelector("form");
const button = form.querySelector("button");
const problem = document.getElementById("problem");

function tell(text) {
  problem.textContent = `${text[0].toUpperCase()}${text.slice(1)}.`;
  problem.hidden = false;
}

// Anybody can write a link to this page, so `next` may lead nowhere else.
function wantedPage() {
  const next = new URLSearchParams(location.search).get("next") ?? "/";
  const wanted = URL.canParse(next, location.origin) && new URL(next, location.origin);
  return wanted && wanted.href.startsWith(`${location.origin}/`) ? wanted.href : "/";
}

async function logIn() {
  const body = JSON.stringify(Object.fromEntries(new FormData(form)));
  const response = await fetch("/api/login", { method: "POST", headers: { "Content-Type": "application/json" }, body });
  if (response.ok) {
    new BroadcastChannel("scopeside.login").postMessage("changed");
    return location.replace(wantedPage());
  }
  const { detail } = await response.json();
  tell(Array.isArray(detail) ? "give your name and your password" : detail);
  form.elements.password.select();
}

form.onsubmit = async (event) => {
  event.preventDefault();
  button.disabled = problem.hidden = true;
  await logIn().catch(() => tell("Scopeside does not answer"));
  button.disabled = false;
};

// A proxy that serves plain HTTP may hide that from the daemon, but not from the browser.
button.disabled = !isSecureContext;
if (!isSecureContext) tell("this address is not encrypted, so no password is sent; open it with https://");
