"""Finding things on a page as a person would."""

from tests.daemon.rig import HEIGHT, WIDTH


def headline(page, key):
    return page.locator(f"#figures [data-key={key}] .value")


def press(page, name):
    """The button of that name; in the dialog, while one is open."""
    in_front = page.locator("dialog[open], body:not(:has(dialog[open]))")  # looked for afresh, as one opens or closes
    in_front.get_by_role("button", name=name, exact=True).click()


def on_screen(page, x, y):
    """Where a pixel of a rig's picture lies while the whole picture is shown."""
    box = page.locator("#canvas").bounding_box()
    scale = min(box["width"] / WIDTH, box["height"] / HEIGHT)
    return box["x"] + box["width"] / 2 + (x - WIDTH / 2) * scale, box["y"] + box["height"] / 2 + (
        y - HEIGHT / 2
    ) * scale


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
