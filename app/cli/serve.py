"""`traitscope serve`."""

import json
import os
import secrets
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from traitscope.app.cli import options
from traitscope.app.cli.inputs import load_data, settings
from traitscope.errors import InputError
from traitscope.typed import read_typed

# Each is also read from PANEL_<NAME>, as `panel serve` does, which keeps it out of `ps`.
_AUTHENTICATION = {
    "basic_auth": "a password for everyone, or a JSON file of user names and passwords",
    "cookie_secret": "signs the login cookie (default: a new one at each start)",
    "oauth_provider": "github, google, azure, okta, generic or another that Panel knows",
    "oauth_key": "the client id from the provider",
    "oauth_secret": "the client secret from the provider",
    "oauth_redirect_uri": "where the provider sends visitors back",
    "oauth_extra_params": "more settings for the provider, as JSON",
    "oauth_jwt_user": "the field of the provider's token that names the user",
}
_HOSTING = ("prefix", "root_path", "use_xheaders", "ssl_certfile", "ssl_keyfile")


def add_options(parser: ArgumentParser) -> None:
    options.add_data(parser)
    add = parser.add_argument_group("server").add_argument
    add("--port", type=options.WHOLE, default=5006, metavar="N", help="default: 5006")
    add("--address", default="127.0.0.1", metavar="A", help="default: 127.0.0.1, this machine only")
    add("--no-browser", action="store_true", help="do not open a browser")
    add(
        "--allow-websocket-origin",
        action="append",
        default=[],
        metavar="HOST[:PORT]",
        help="another name under which visitors reach the page; may be repeated",
    )
    add("--prefix", metavar="PATH", help="serve under this path")
    add("--root-path", metavar="PATH", help="the path that a proxy takes off before forwarding")
    add("--use-xheaders", action="store_true", help="trust a proxy's X-Forwarded headers")
    add("--ssl-certfile", type=_file, metavar="FILE", help="serve HTTPS with this certificate")
    add("--ssl-keyfile", type=_file, metavar="FILE", help="and this private key")
    add("--max-tabs", type=options.WHOLE, metavar="N", help="refuse more open tabs (default: 100)")
    add(
        "--max-memory",
        type=_gigabytes,
        metavar="GB",
        help="refuse new tabs, files and slow work above this (default: 3/4 of the machine's)",
    )
    about = "Panel's own. Each is also read from the environment, as in PANEL_BASIC_AUTH."
    add = parser.add_argument_group("authentication", about).add_argument
    for name, meaning in _AUTHENTICATION.items():
        default = os.environ.get(f"PANEL_{name.upper()}")
        add(f"--{name.replace('_', '-')}", type=_filled, default=default, metavar="X", help=meaning)


def run(arguments: Namespace) -> None:
    if not 1 <= arguments.port <= 65535:
        raise InputError(f"--port is {arguments.port}. Use 1 to 65535.")
    hosting = {name: value for name in _HOSTING if (value := getattr(arguments, name))}
    hosting |= _authentication(arguments)
    data = load_data(arguments) if arguments.tree or arguments.example else None

    from traitscope.app.models.capacity import CAPACITY
    from traitscope.app.server import serve

    CAPACITY.tabs = CAPACITY.tabs if arguments.max_tabs is None else arguments.max_tabs
    CAPACITY.memory = arguments.max_memory or CAPACITY.memory
    origins = arguments.allow_websocket_origin
    se = settings(arguments)["se"]
    serve(data, arguments.port, arguments.address, not arguments.no_browser, origins, se, **hosting)


def _authentication(arguments: Namespace) -> dict[str, Any]:
    """A login that was asked for but is incomplete must stop the server, not leave it open."""
    given = {name: value for name in _AUTHENTICATION if (value := getattr(arguments, name))}
    oauth = {name for name in given if name.startswith("oauth")}
    if oauth and "basic_auth" in given:
        raise InputError("Give --basic-auth or OAuth, not both.")
    needed = sorted({"oauth_provider", "oauth_key", "oauth_secret"} - oauth)
    if oauth and needed and given.get("oauth_provider") != "pam":
        raise InputError(f"OAuth also needs --{needed[0].replace('_', '-')}.")
    if oauth:
        _check_provider(given["oauth_provider"])
    if "oauth_extra_params" in given:
        given["oauth_extra_params"] = _json_object(
            given["oauth_extra_params"], "--oauth-extra-params"
        )
    if "basic_auth" in given:
        _check_passwords(Path(given["basic_auth"]))
    return {"cookie_secret": secrets.token_urlsafe(32)} | given if given else {}


def _check_provider(provider: str) -> None:
    from panel.auth import AUTH_PROVIDERS

    if provider not in AUTH_PROVIDERS:
        raise InputError(f"--oauth-provider is one of {', '.join(sorted(AUTH_PROVIDERS))}.")


def _check_passwords(path: Path) -> None:
    """Panel would take the name of a missing file for the password."""
    if path.is_file():
        _json_object(path.read_bytes(), str(path))
    elif path.suffix == ".json":
        raise InputError(f"There is no file {path} of user names and passwords.")


def _json_object(text: str | bytes, source: str) -> dict:
    try:
        content = json.loads(text)
    except ValueError:
        content = None
    if not isinstance(content, dict):
        raise InputError(f'{source} must be a JSON object, such as {{"name": "value"}}.')
    return content


def _gigabytes(text: str) -> float:
    size = read_typed(text)
    if not (isinstance(size, int | float) and size > 0):
        raise ArgumentTypeError("it must be a number above 0")
    return 1e9 * size


def _filled(text: str) -> str:
    if not text:
        raise ArgumentTypeError("it is empty")
    return text


def _file(text: str) -> str:
    if not Path(text).is_file():
        raise ArgumentTypeError(f"there is no file {text}")
    return text
