from playwright.sync_api import expect


def test_more_settings_stays_open_while_its_values_change(visitor):
    page = visitor.open("prim?sample=penguins").click("More settings").page
    panel = page.get_by_test_id("stPopoverBody")
    for label, name in (("Widen afterwards", "paste"), ("Drop needless limits", "simplify")):
        panel.get_by_text(label).click()
        page.wait_for_function("name => location.search.includes(name)", arg=f"prim.{name}")
        visitor.settle()
        expect(panel).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Settings (2 changed)").wait_for()
