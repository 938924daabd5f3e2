"""What a user does on the pages, whatever the data."""

from playwright.sync_api import expect


def choose(page, *files):
    page.goto("/data/")
    page.get_by_label("Choose files").set_input_files(files)


def drawn_map(page):
    map = page.get_by_role("region", name="Map", exact=True)
    expect(map).to_have_attribute("aria-busy", "false")
    return map


def download(page, folder):
    page.get_by_role("button", name="Download").click()
    with page.expect_download() as arriving:
        page.get_by_role("dialog").get_by_role("button", name="Download").click()
    path = folder / arriving.value.suggested_filename
    arriving.value.save_as(path)
    return path
