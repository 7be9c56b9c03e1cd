"""Filling in the form for a run."""


def focused_field(user):
    return user.app.focused.parent.label


async def moves_to(user, label):
    """Further settings are unfolded on the way, if the field is among them."""
    for _ in range(80):
        if focused_field(user) == label:
            return
        is_folded = not user.app.screen.query_one(f"#field-{label.replace('-', '_')}").display
        if is_folded and focused_field(user) == "more-settings":
            await user.press("right")
        await user.press("down")
    raise AssertionError(f"There is no field {label}:\n{user.screen}")


async def fills(user, **texts):
    for name, text in texts.items():
        await moves_to(user, name.replace("_", "-"))
        await user.type(text)
