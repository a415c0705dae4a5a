from drf_spectacular.generators import SchemaGenerator

from tests.factories import make_user


def test_the_served_schema_names_every_endpoint_and_has_its_page(db, client):
    client.force_login(make_user())

    served = client.get("/api/schema/", HTTP_ACCEPT="application/json").json()

    assert "/api/projects/{project_id}/answers/" in served["paths"]
    assert list(served["paths"]) == list(
        SchemaGenerator().get_schema(public=True)["paths"]
    )
    assert "/api/schema/" in client.get("/api/docs/?script=").text
