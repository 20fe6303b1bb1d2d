def test_present_follows_keys_and_clickers_and_reopens_at_the_start(visitor):
    page = visitor.open("tree?sample=penguins").page

    def leads_to(slide, *keys):
        for key in keys:  # Faster than the server answers.
            page.keyboard.press(key)
        page.get_by_text(f"· {slide} of").wait_for()
        assert f"· {slide} of" in visitor.settle().words

    page.get_by_text("Present", exact=True).click()
    visitor.link("Start").wait_for(state="hidden")
    leads_to(1)
    leads_to(2, "PageDown")
    leads_to(5, "Space", "ArrowRight", "PageUp", "PageDown", "PageDown")
    page.get_by_role("button", name="Back", exact=True).click()
    leads_to(4)
    leads_to(3, "ArrowLeft")
    leads_to(2, *["PageUp"] * 5, "PageDown")
    leads_to(1, "Home")
    leads_to(2, "PageDown")

    page.keyboard.press("Escape")
    page.get_by_role("heading", name="Decision tree").wait_for()
    visitor.settle().page.keyboard.press("PageDown")
    page.get_by_text("Present", exact=True).click()
    leads_to(1)
    leads_to(2, "Space")
