from drf_spectacular.generators import SchemaGenerator

from tests.core.people import world


def test_the_schema_has_refusals_and_blank_choices():
    schema = SchemaGenerator().get_schema(public=True)
    operations = [each for path in schema["paths"].values() for each in path.values()]
    assert all("4XX" in operation["responses"] for operation in operations)
    retired = schema["components"]["schemas"]["Building"]["properties"]["retired"]
    assert {"$ref": "#/components/schemas/BlankEnum"} in retired["oneOf"]


def test_options_is_refused_and_crashes_no_view(api):
    for route, _ in world.routes():
        if route.startswith("api/") and "uuid" not in route:
            response = api.options("/" + world.PARAMETER.sub("1", route))
            assert response.status_code == 405, route
