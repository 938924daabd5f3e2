"""Every URL pattern and WebSocket route, tried on real objects by those who must be refused."""

import json
import re
from itertools import product

import pytest
from asgiref.sync import async_to_sync, sync_to_async
from asgiref.testing import ApplicationCommunicator
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.test import Client, RequestFactory

from core.models import Job
from core.people import roster, sockets
from core.people.access import RoleMiddleware
from eaves import urls
from retrieval.models import Entry
from tests.core.people import world

pytestmark = pytest.mark.django_db(transaction=True)

CHANGING = ("POST", "PUT", "PATCH", "DELETE")
JSON = "application/json"
OPEN_TO_ALL = re.compile("healthz|sign-in/.*|welcome/.*")
FOR_ADMINISTRATORS = re.compile("admin/.*|api/people/.*")
# What a viewer may send, but for GET, and the answer. The objects are all someone else's.
QUESTIONS = {
    "POST api/layers/<int:pk>/export/": 202,
    "POST api/layers/<int:id>/handover/": 202,
    "POST api/training-sets/<int:pk>/export/": 202,
    "POST api/lookalikes/": 200,
}
OWN_AFFAIRS = {
    "POST api/queries/": 201,
    "POST api/tokens/": 201,
    "POST api/uploads/": 201,
    "DELETE api/queries/<uuid:pk>/": 404,
    "DELETE api/tokens/<int:pk>/": 404,
    "PUT api/uploads/<uuid:pk>/content/": 404,
    "POST password/": 200,
    "POST sign-out/": 302,
}
NOT_SHOWN = {
    "sign-out/": 405,
    "api/uploads/<uuid:pk>/": 404,
    "api/queries/<uuid:pk>/": 404,
    "api/queries/<uuid:pk>/matches/": 404,
}
# A viewer's own rows are left out of these tables.
OWN_ROWS = {
    "core_user": "id = %(viewer)s",
    "core_job": "owner_id = %(viewer)s",
    "core_upload": "owner_id = %(viewer)s",
    "people_token": "user_id = %(viewer)s",
    "retrieval_query": "owner_id = %(viewer)s",
    "retrieval_entry": "query_id IN (SELECT id FROM retrieval_query WHERE owner_id = %(viewer)s)",
    "retrieval_likeness": "entry_id > %(last_entry)s",
    "retrieval_location": "entry_id > %(last_entry)s",
}
# Sessions, the queue, and the index that the first search of a layer fills.
NOT_DATA = re.compile("django_session|django_q_.*|channels_.*|lookalikes_.*|spatial_ref_sys")


def stored(**ids):
    found = {}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if not NOT_DATA.fullmatch(table):
                others = f"({OWN_ROWS.get(table, 'false')}) IS NOT TRUE"
                cursor.execute(f"SELECT md5(t::text) FROM {table} t WHERE {others} ORDER BY 1", ids)
                found[table] = cursor.fetchall()
    return found


def verbs_of(view):
    if not hasattr(view, "cls"):
        return ["GET", "POST"]
    known = getattr(view, "actions", None) or dir(view.cls)
    return [verb for verb in ("GET", *CHANGING) if verb.lower() in known] + ["OPTIONS"]


def is_sent_to(response, pages):
    return response.status_code == 302 and re.fullmatch(rf"/({pages})/?(\?.*)?", response.url)


def test_strangers_get_nothing_and_viewers_change_nothing(
    api, upload, work, add_set, method, tmp_path, person, browser_of, script_of
):
    ids = world.build(api, upload, work, add_set, tmp_path)
    viewer = person("viewer")
    bodies = {
        "api/lookalikes/": {"layer": ids["layers"], "building": ids["buildings"]},
        "api/queries/": {"building": ids["buildings"]},
        "api/uploads/": {"name": "like.glb", "size": 9},
    }
    lookers = [
        (browser := browser_of(viewer), QUESTIONS | OWN_AFFAIRS),
        (script_of(viewer), QUESTIONS | OWN_AFFAIRS),
        (script_of(person("boss", "administrator"), read_only=True), QUESTIONS),
    ]
    stranger = Client()
    routes = [each for each in world.routes() if not OPEN_TO_ALL.fullmatch(each[0])]
    assert len(routes) > 200
    for client, _ in lookers:
        client.get("/api/jobs/")  # A token's first use is noted.
    last_entry = Entry.objects.latest("pk").pk
    before = stored(viewer=viewer.pk, last_entry=last_entry)

    for route, view in routes:
        address, verbs = world.address_of(route, ids), verbs_of(view)
        for verb in verbs:
            response = stranger.generic(verb, address)
            is_refused = response.status_code == 401 or is_sent_to(response, "sign-in|admin/login")
            assert is_refused, (verb, route)

        if FOR_ADMINISTRATORS.fullmatch(route):
            for verb in verbs:
                response = browser.generic(verb, address)
                is_refused = response.status_code == 403 or is_sent_to(response, "|admin(/login)?")
                assert is_refused, (verb, route)
            continue
        if "GET" in verbs:
            assert browser.get(address).status_code == NOT_SHOWN.get(route, 200), route
        for verb, (client, allowed) in product(set(verbs) & set(CHANGING), lookers):
            response = client.generic(verb, address, json.dumps(bodies.get(route, {})), JSON)
            is_expected = response.status_code == allowed.get(f"{verb} {route}", 403)
            takes_no_token = client is not browser and is_sent_to(response, "sign-in")
            assert is_expected or takes_no_token, (verb, route)
        if route == "sign-out/":
            browser.force_login(viewer)

    Job.objects.filter(owner__username="boss").update(owner=viewer)
    work()
    assert set(Job.objects.filter(owner=viewer).values_list("state", flat=True)) == {"succeeded"}
    after = stored(viewer=viewer.pk, last_entry=last_entry)
    assert [table for table in before if before[table] != after[table]] == []


def test_a_page_that_someone_adds_is_closed_to_a_viewers_changes(person):
    request = RequestFactory().post("/new/")
    request.user = person("viewer")
    with pytest.raises(PermissionDenied):
        RoleMiddleware(print).process_view(request, lambda request: None, (), {})


@pytest.mark.parametrize("route", [str(each.pattern) for each in urls.SOCKETS])
def test_a_socket_is_open_only_while_its_sign_in_lasts(
    route, admin_user, person, browser_of, settings, monkeypatch
):
    settings.CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}
    monkeypatch.setattr(sockets, "RECHECK_SECONDS", 0.05)
    maija = person("maija")
    cookie = f"eaves_session={browser_of(maija).session.session_key}".encode()

    async def knock(**headers):
        pairs = [(name.encode(), value) for name, value in {"host": b"eaves", **headers}.items()]
        scope = {"type": "websocket", "path": f"/{route}", "headers": pairs}
        socket = ApplicationCommunicator(urls.websockets, scope)
        await socket.send_input({"type": "websocket.connect"})
        return socket, (await socket.receive_output(30))["type"]

    @async_to_sync
    async def visit():
        for headers in ({}, {"cookie": cookie + b"x"}, {"cookie": cookie, "origin": b"http://b"}):
            assert (await knock(**headers))[1] == "websocket.close"
        socket, answer = await knock(cookie=cookie, origin=b"http://eaves")
        assert answer == "websocket.accept"
        await socket.send_input({"type": "websocket.receive", "text": '{"cancel": 1}'})
        assert await socket.receive_nothing(0.2)
        await sync_to_async(roster.amend)(maija.pk, is_active=False)
        assert (await socket.receive_output(30))["type"] == "websocket.close"
        await socket.wait(30)

    visit()
